package io.icefold.app.verify;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row's key as one string: each part's length, a colon and its spelling, or a dash for null. */
final class RowKeys {
  private RowKeys() {}

  static String of(Layout layout, @Nullable Object[] row) {
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < layout.keySize(); i++) {
      Object value = row[i];
      if (value == null) {
        key.append('-');
      } else {
        String part = layout.columns().get(i).kind().spell(value);
        key.append(part.length()).append(':').append(part);
      }
    }
    return key.toString();
  }

  static List<@Nullable String> parts(String key) {
    List<@Nullable String> parts = new ArrayList<>();
    int at = 0;
    while (at < key.length()) {
      if (key.charAt(at) == '-') {
        parts.add(null);
        at++;
      } else {
        int start = key.indexOf(':', at) + 1;
        at = start + Integer.parseInt(key, at, start - 1, 10);
        parts.add(key.substring(start, at));
      }
    }
    return parts;
  }

  /** Such as {@code region="eu" line=2}. Text is quoted as in JSON, so it stays on its line. */
  static String describe(Layout layout, String key) {
    List<@Nullable String> parts = parts(key);
    List<String> described = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      Column column = layout.columns().get(i);
      String part = parts.get(i);
      boolean quoted = part != null && column.kind() == Kind.TEXT;
      described.add(column.name() + "=" + (quoted ? TextNode.valueOf(part).toString() : part));
    }
    return String.join(" ", described);
  }
}
