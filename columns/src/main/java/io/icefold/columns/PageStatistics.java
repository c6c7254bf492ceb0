package io.icefold.columns;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** One column's statistics for each page, and for the file what a Parquet footer cannot tell. */
final class PageStatistics {
  /** Longer bounds are shortened, since the footer holds two for each row group until the end. */
  private static final int MAX_BOUND_LENGTH = 4096;

  private final NestedField field;
  private final PrimitiveType physical;
  private final Type.TypeID kind;
  private Statistics<?> page;

  private final UuidBounds uuids = new UuidBounds();
  private long values;
  private long nulls;
  private long nans;
  private double least = Double.POSITIVE_INFINITY;
  private double greatest = Double.NEGATIVE_INFINITY;

  PageStatistics(NestedField field, PrimitiveType physical) {
    this.field = field;
    this.physical = physical;
    this.kind = field.type().typeId();
    this.page = Statistics.createStats(physical);
  }

  void addLongs(long[] slots, int count) {
    if (isFloating()) {
      addFloating(slots, count);
      return;
    }
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      min = Math.min(min, slots[i]);
      max = Math.max(max, slots[i]);
    }
    includeLong(min);
    includeLong(max);
  }

  private void includeLong(long value) {
    switch (physical.getPrimitiveTypeName()) {
      case BOOLEAN -> page.updateStats(value != 0);
      case INT32 -> page.updateStats((int) value);
      default -> page.updateStats(value);
    }
  }

  private void addFloating(long[] slots, int count) {
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    int nanCount = 0;
    for (int i = 0; i < count; i++) {
      double value = Values.toDouble(kind, slots[i]);
      if (Double.isNaN(value)) {
        nanCount++;
      } else if (value <= min || value >= max) {
        min = Math.min(min, value);
        max = Math.max(max, value);
      }
    }
    if (nanCount < count) {
      includeFloating(min);
      includeFloating(max);
    }
    if (nanCount > 0) {
      // As parquet-java does: readers then know not to trust this page's bounds.
      includeFloating(Double.NaN);
    }
    least = Math.min(least, min);
    greatest = Math.max(greatest, max);
    nans += nanCount;
  }

  private void includeFloating(double value) {
    if (kind == Type.TypeID.FLOAT) {
      page.updateStats((float) value);
    } else {
      page.updateStats(value);
    }
  }

  /** Takes at least one value. Decimals are of equal length. */
  void addBytes(long[] slices, int count, byte[] bytes) {
    if (kind == Type.TypeID.UUID) {
      uuids.add(slices, count, bytes);
    }
    long signFlip = kind == Type.TypeID.DECIMAL ? Long.MIN_VALUE : 0;
    long min = slices[0];
    long max = min;
    long minPrefix = Bytes.prefix(bytes, Bytes.offset(min), Bytes.length(min)) ^ signFlip;
    long maxPrefix = minPrefix;
    for (int i = 1; i < count; i++) {
      long slice = slices[i];
      long prefix = Bytes.prefix(bytes, Bytes.offset(slice), Bytes.length(slice)) ^ signFlip;
      if (prefix > maxPrefix || (prefix == maxPrefix && compare(bytes, slice, max) > 0)) {
        max = slice;
        maxPrefix = prefix;
      } else if (prefix < minPrefix || (prefix == minPrefix && compare(bytes, slice, min) < 0)) {
        min = slice;
        minPrefix = prefix;
      }
    }
    page.updateStats(
        bound(bytes, min, UnicodeUtil::truncateStringMin, BinaryUtil::truncateBinaryMin));
    page.updateStats(
        bound(bytes, max, UnicodeUtil::truncateStringMax, BinaryUtil::truncateBinaryMax));
  }

  private static int compare(byte[] bytes, long left, long right) {
    int at = Bytes.offset(left);
    int otherAt = Bytes.offset(right);
    return Arrays.compareUnsigned(
        bytes, at, at + Bytes.length(left), bytes, otherAt, otherAt + Bytes.length(right));
  }

  private Binary bound(
      byte[] bytes,
      long slice,
      BiFunction<String, Integer, @Nullable String> shortenText,
      BiFunction<ByteBuffer, Integer, @Nullable ByteBuffer> shortenBinary) {
    Binary whole = Binary.fromReusedByteArray(bytes, Bytes.offset(slice), Bytes.length(slice));
    if (whole.length() <= MAX_BOUND_LENGTH || kind == Type.TypeID.FIXED) {
      return whole;
    }
    Object shortened =
        kind == Type.TypeID.STRING
            ? shortenText.apply(whole.toStringUsingUTF8(), MAX_BOUND_LENGTH)
            : shortenBinary.apply(ByteBuffer.wrap(whole.getBytes()), MAX_BOUND_LENGTH);
    return shortened == null
        ? whole
        : Binary.fromConstantByteArray(Values.toBytes(field.type(), shortened));
  }

  /** Returns the page's statistics, and starts the next page's. */
  Statistics<?> endPage(int rows, int nullCount) {
    Statistics<?> ended = page;
    ended.incrementNumNulls(nullCount);
    page = Statistics.createStats(physical);
    values += rows;
    nulls += nullCount;
    return kind == Type.TypeID.UUID && !uuids.endPage(ended)
        ? Statistics.getBuilderForReading(physical).build()
        : ended;
  }

  void endChunk() {
    uuids.endChunk();
  }

  /** For floating-point columns, NaN counts and bounds without NaN; for UUIDs, safe bounds. */
  Optional<FieldMetrics<?>> fileMetrics(boolean uuidBounds) {
    if (kind == Type.TypeID.UUID) {
      return Optional.of(
          uuidBounds
              ? uuids.fileMetrics(field, values, nulls)
              : new FieldMetrics<>(field.fieldId(), values, nulls));
    }
    if (!isFloating()) {
      return Optional.empty();
    }
    return Optional.of(
        new FieldMetrics<>(field.fieldId(), values, nulls, nans, boxed(least), boxed(greatest)));
  }

  private @Nullable Object boxed(double bound) {
    if (least > greatest) {
      return null;
    }
    return kind == Type.TypeID.FLOAT ? (Object) (float) bound : (Object) bound;
  }

  private boolean isFloating() {
    return kind == Type.TypeID.FLOAT || kind == Type.TypeID.DOUBLE;
  }
}
