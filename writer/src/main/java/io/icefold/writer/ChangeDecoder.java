package io.icefold.writer;

import io.icefold.columns.RowBuffer;
import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.TableSchema;
import org.jspecify.annotations.Nullable;

/** Turns one topic's records into rows of one table. Used by one thread at a time. */
public interface ChangeDecoder {
  /**
   * From now on rows are laid out as this table. Called after every load of the table, and cheap
   * when nothing changed.
   */
  void bind(TableSchema table);

  /**
   * A fingerprint of the schema in the record's Kafka key, or 0 when it has none. It is stored with
   * the table, and is as fast as {@link #decode}.
   */
  default int keyEncoding(LogRecord record) {
    return 0;
  }

  /**
   * Fills {@code change} and, for a record that changes a row, opens a row in {@code rows} and
   * leaves it open for the caller to end or drop. Never blocks.
   *
   * <p>For an upsert table a delete or tombstone puts only the key. For an append table a delete
   * puts what the record knows of the old row, and the caller puts the metadata columns. Before the
   * first {@link #bind}, only records without a row succeed, and a tombstone opens none.
   *
   * @return false when {@link #prepare} must see the record first
   * @throws io.icefold.common.BadRecordException when this record cannot be used
   * @throws io.icefold.common.IcefoldException when the table must stop
   */
  boolean decode(LogRecord record, RowBuffer rows, Change change);

  /**
   * Works out what a record that {@link #decode} declined needs. May block, and throws as {@code
   * decode} does; any other exception is a passing fault, to be retried.
   *
   * @return null when {@code decode} will now succeed. Otherwise the caller commits what it has
   *     buffered, applies the change unless another instance changed the table first, calls {@link
   *     #bind} and tries the record again
   */
  @Nullable SchemaChange prepare(LogRecord record);
}
