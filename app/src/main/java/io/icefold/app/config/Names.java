package io.icefold.app.config;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/** The forms that topic and table names take. */
public final class Names {
  public static final String TABLE_FORM =
      "Write NAMESPACE.TABLE, such as shop.orders, without slashes, quotes or empty parts.";

  private static final Pattern TOPIC = Pattern.compile("[A-Za-z0-9._-]{1,249}");

  /** A part becomes a folder of the warehouse, so it may not lead out of it. */
  private static final Pattern TABLE_PART =
      Pattern.compile("(?! )[^/\\\\\"'`\u2018\u2019\u201c\u201d\\p{Cntrl}]{1,255}(?<! )");

  private Names() {}

  /** Empty unless the name has {@link #TABLE_FORM}. */
  public static Optional<TableIdentifier> table(String name) {
    String[] parts = name.split("\\.", -1);
    return parts.length > 1 && Stream.of(parts).allMatch(TABLE_PART.asMatchPredicate())
        ? Optional.of(TableIdentifier.of(parts))
        : Optional.empty();
  }

  static String topic(Setting setting) {
    return setting.parse(
        name -> Optional.of(name).filter(TOPIC.asMatchPredicate()),
        "A topic's name has only letters, digits, '.', '_' and '-'. For many topics, use"
            + " 'topic-pattern'.");
  }
}
