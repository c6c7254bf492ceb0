package io.icefold.commit;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What the name of a file that icefold wrote tells: {@code icefold-TABLE-MILLIS-JOB-rest}.
 *
 * @param table the start of the table's UUID, since neighbours may share a location
 * @param startedMillis when the job that wrote it began
 * @param job shared by the files of one job
 * @param rest what the job added
 */
public record FileName(String table, long startedMillis, String job, String rest) {
  private static final Pattern FORM =
      Pattern.compile("icefold-([0-9a-f]{8})-(\\d{1,18})-([0-9a-f]{16})-(.*)");

  /** Null for a file that somebody else named. */
  public static @Nullable FileName parse(String location) {
    Matcher name = FORM.matcher(location).region(location.lastIndexOf('/') + 1, location.length());
    return name.matches()
        ? new FileName(name.group(1), Long.parseLong(name.group(2)), name.group(3), name.group(4))
        : null;
  }

  static String tableTag(String uuid) {
    return uuid.substring(0, 8);
  }

  public boolean belongsTo(Table owner) {
    return table.equals(tableTag(owner.uuid().toString()));
  }

  @Override
  public String toString() {
    return "icefold-" + table + '-' + startedMillis + '-' + job + '-' + rest;
  }
}
