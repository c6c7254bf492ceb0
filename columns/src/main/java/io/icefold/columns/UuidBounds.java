package io.icefold.columns;

import java.util.UUID;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a UUID column may have bounds. The formats order UUIDs as unsigned bytes, but
 * Iceberg's Java readers compare their two halves as signed, and skip files and row groups that
 * hold the value sought. The orders agree where each half has one sign throughout.
 */
final class UuidBounds {
  // A bit for each of the four pairs of signs that has been seen.
  private int chunkSigns;
  private int fileSigns;

  private @Nullable UUID least;
  private @Nullable UUID greatest;

  void add(long[] slices, int count, byte[] bytes) {
    for (int i = 0; i < count; i++) {
      int at = Bytes.offset(slices[i]);
      chunkSigns |= 1 << ((bytes[at] >> 7 & 2) | (bytes[at + Long.BYTES] >> 7 & 1));
    }
    fileSigns |= chunkSigns;
  }

  /** Whether the page may keep its statistics. One page without leaves its chunk without. */
  boolean endPage(Statistics<?> page) {
    if (page.hasNonNullValue()) {
      UUID min = UUIDUtil.convert(page.getMinBytes());
      UUID max = UUIDUtil.convert(page.getMaxBytes());
      least = least == null || min.compareTo(least) < 0 ? min : least;
      greatest = greatest == null || max.compareTo(greatest) > 0 ? max : greatest;
    }
    return Integer.bitCount(chunkSigns) <= 1;
  }

  void endChunk() {
    chunkSigns = 0;
  }

  FieldMetrics<?> fileMetrics(NestedField field, long values, long nulls) {
    if (Integer.bitCount(fileSigns) > 1 || least == null || greatest == null) {
      return new FieldMetrics<>(field.fieldId(), values, nulls);
    }
    // As bytes, because metrics take their types from the footer, where a UUID is a fixed[16].
    return new FieldMetrics<>(
        field.fieldId(),
        values,
        nulls,
        UUIDUtil.convertToByteBuffer(least),
        UUIDUtil.convertToByteBuffer(greatest));
  }
}
