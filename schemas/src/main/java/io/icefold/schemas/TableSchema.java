package io.icefold.schemas;

import org.apache.iceberg.Schema;

/**
 * A table's columns, with what is remembered of their past.
 *
 * @param history opaque outside this module, and stored with the table; empty when there is none
 */
public record TableSchema(Schema schema, String history) {
  /** The table property that holds {@link #history}. */
  public static final String HISTORY_PROPERTY = "icefold.schema-history";

  /** The columns that an append table has after the source's. */
  public static final String OP = "_op";

  public static final String SOURCE_TS = "_source_ts";
  public static final String KAFKA_PARTITION = "_kafka_partition";
  public static final String KAFKA_OFFSET = "_kafka_offset";

  /** An upsert table's key is its identifier fields; an append table has none. */
  public boolean isAppend() {
    return schema.identifierFieldIds().isEmpty();
  }
}
