package io.icefold.ingest.decode;

import io.icefold.columns.RowBuffer;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Where one record's values go: the open row of a buffer, and the facts beside it. */
final class OpenRow {
  final Facts facts = new Facts();
  RowBuffer rows;
  boolean hasGaps;

  OpenRow(Schema schema) {
    this.rows = new RowBuffer(schema);
  }

  void begin() {
    rows.begin();
    hasGaps = false;
  }

  void putGap(int column, RowBuffer.Gap gap) {
    rows.putGap(column, gap);
    hasGaps = true;
  }

  boolean isNull(int column) {
    return rows.isNull(rows.size(), column);
  }

  RowBuffer.@Nullable Gap gap(int column) {
    return rows.gap(rows.size(), column);
  }

  @Nullable Object get(int column) {
    return rows.get(rows.size(), column);
  }
}
