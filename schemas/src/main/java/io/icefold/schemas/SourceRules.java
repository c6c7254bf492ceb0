package io.icefold.schemas;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What the configuration says about a topic's records and columns.
 *
 * @param key empty for the Kafka key's fields
 * @param mode null for upsert with a key, append without
 * @param includeColumns empty for all
 * @param renamed old name to new name
 */
public record SourceRules(
    Format format,
    List<String> key,
    @Nullable Mode mode,
    List<String> includeColumns,
    List<String> excludeColumns,
    Map<String, ColumnOverride> columns,
    Map<String, String> renamed,
    List<String> dropped,
    NewColumnDefault newColumnDefault,
    MissingFields missingFields) {

  public static final SourceRules DEFAULTS =
      new SourceRules(
          Format.AUTO,
          List.of(),
          null,
          List.of(),
          List.of(),
          Map.of(),
          Map.of(),
          List.of(),
          NewColumnDefault.STOP,
          MissingFields.CLEAR);

  /** Whether a record is a Debezium envelope or the row itself. */
  public enum Format {
    AUTO,
    DEBEZIUM,
    FLAT
  }

  /** Whether the table holds one row per key or one per change. */
  public enum Mode {
    UPSERT,
    APPEND
  }

  /** What older rows get when the events cannot tell whether they have a new column's default. */
  public enum NewColumnDefault {
    STOP,
    FILL,
    LEAVE_NULL
  }

  /** What a field's absence from a record without a schema means. */
  public enum MissingFields {
    CLEAR,
    KEEP
  }

  /** How a value is spelled in the events. */
  public enum From {
    BASE64,
    TEXT,
    MILLIS,
    MICROS,
    NANOS
  }

  /** One entry under {@code columns}. */
  public record ColumnOverride(Type type, @Nullable From from) {}
}
