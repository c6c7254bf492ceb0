package io.icefold.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** What a file's metrics prove about one field, as internal values. A null bound proves nothing. */
record FileBounds(@Nullable Object lower, @Nullable Object upper, boolean mayHaveNulls) {
  static FileBounds of(ContentFile<?> file, int fieldId, Type type) {
    boolean mayHaveNulls = !Objects.equals(metric(file.nullValueCounts(), fieldId), 0L);
    ByteBuffer lower = metric(file.lowerBounds(), fieldId);
    ByteBuffer upper = metric(file.upperBounds(), fieldId);
    if (lower == null || upper == null) {
      return new FileBounds(null, null, mayHaveNulls);
    }
    return switch (type.typeId()) {
      // Bounds leave NaN out, and writers disagree on the order of the two zeros.
      case FLOAT, DOUBLE -> new FileBounds(null, null, mayHaveNulls);
      case STRING -> new FileBounds(text(lower), text(upper), mayHaveNulls);
      // A shortened bound is not of the type's length, which the key encoding counts on.
      case FIXED -> {
        int length = ((Types.FixedType) type).length();
        yield new FileBounds(
            lower.remaining() == length ? lower : null,
            upper.remaining() == length ? upper : null,
            mayHaveNulls);
      }
      case UUID -> ofUuids(file, lower, upper, mayHaveNulls);
      default ->
          new FileBounds(
              Conversions.fromByteBuffer(type, lower),
              Conversions.fromByteBuffer(type, upper),
              mayHaveNulls);
    };
  }

  /**
   * A writer may have ordered UUIDs by their signed halves, so the lower half of a bound proves
   * nothing. Iceberg's own writer orders them unsigned within a row group and signed across row
   * groups. There a negative lower bound may hide a lesser positive one, and a positive upper bound
   * a greater negative one.
   */
  private static FileBounds ofUuids(
      ContentFile<?> file, ByteBuffer lower, ByteBuffer upper, boolean mayHaveNulls) {
    long least = lower.duplicate().order(ByteOrder.BIG_ENDIAN).getLong();
    long greatest = upper.duplicate().order(ByteOrder.BIG_ENDIAN).getLong();
    List<Long> rowGroups = file.splitOffsets();
    boolean oneOrder =
        rowGroups != null && rowGroups.size() == 1 && Long.compareUnsigned(least, greatest) <= 0;
    return new FileBounds(
        oneOrder || least >= 0 ? new UUID(least, 0) : null,
        oneOrder || greatest < 0 ? new UUID(greatest, -1) : null,
        mayHaveNulls);
  }

  /** Null for a bound that its writer cut in the middle of a character. */
  private static @Nullable Object text(ByteBuffer bound) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(bound.duplicate()).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  private static <T> @Nullable T metric(@Nullable Map<Integer, T> metrics, int fieldId) {
    return metrics == null ? null : metrics.get(fieldId);
  }
}
