package io.icefold.ingest.decode;

import io.icefold.columns.Values;
import io.icefold.schemas.Binding;
import io.icefold.schemas.Limits;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;

/** Reads a decimal into any column, or any number into a decimal column. */
final class DecimalConverter extends Converter {
  private static final String ALPHABET =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  private static final byte[] SEXTETS = new byte[256];
  private static final Pattern BASE64 =
      Pattern.compile("(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?");

  /** The most base64 characters whose bits fit a long. */
  private static final int MAX_SEXTETS = 10;

  private static final long NOT_SHORT = Long.MIN_VALUE;

  static {
    Arrays.fill(SEXTETS, (byte) -1);
    for (int i = 0; i < ALPHABET.length(); i++) {
      SEXTETS[ALPHABET.charAt(i)] = (byte) i;
    }
  }

  private final boolean isBase64;
  private final boolean scaleVaries;

  /** The scale of unscaled bytes. Without a schema it can only be the column's. */
  private final int scale;

  /** An unscaled long nearer to zero than this is stored as it is; 0 when none is. */
  private final long directBound;

  DecimalConverter(Binding binding, int column) {
    super(binding, column);
    isBase64 = from() == From.BASE64;
    scaleVaries = isFrom(Kind.DECIMAL) && binding.source().precision() == 0;
    int columnScale = type instanceof Types.DecimalType own ? own.scale() : 0;
    scale = isFrom(Kind.DECIMAL) ? binding.source().scale() : columnScale;
    directBound =
        type instanceof Types.DecimalType decimal && decimal.scale() == scale && Values.isLong(type)
            ? BigInteger.TEN.pow(decimal.precision()).longValueExact()
            : 0;
  }

  @Override
  void bool(boolean value, OpenRow row) {
    if (isFrom(Kind.BOOLEAN)) {
      integer(value ? 1 : 0, row);
    } else {
      super.bool(value, row);
    }
  }

  @Override
  void integer(long value, OpenRow row) {
    put(BigDecimal.valueOf(value), row);
  }

  @Override
  void number(byte[] digits, int offset, int length, OpenRow row) {
    put(parseDecimal(digits, offset, length), row);
  }

  @Override
  void real(double value, OpenRow row) {
    putNumber(isFrom(Kind.FLOAT) ? (Number) (float) value : (Number) value, row);
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    if (!isBase64) {
      digits(bytes, offset, length, row);
    } else if (!putDirectly(shortBase64(bytes, offset, offset + length), row)) {
      byte[] unscaled = parseBase64(bytes, offset, length);
      binary(unscaled, 0, unscaled.length, row);
    }
  }

  private void digits(byte[] bytes, int offset, int length, OpenRow row) {
    if (from() == null
        && !isFrom(Kind.STRING)
        && length > 0
        && BASE64.matcher(ascii(bytes, offset, length)).matches()) {
      throw askFrom("how it is encoded", "base64", "`from: text` if they spell its digits");
    }
    number(bytes, offset, length, row);
  }

  private static long shortBase64(byte[] text, int start, int padded) {
    int end = padded;
    while (end > start && text[end - 1] == '=') {
      end--;
    }
    int sextets = end - start;
    if (sextets < 2
        || sextets > MAX_SEXTETS
        || padded - end != (-sextets & 3)
        || sextets % 4 == 1) {
      return NOT_SHORT;
    }
    long bits = 0;
    int invalid = 0;
    for (int i = start; i < end; i++) {
      int sextet = SEXTETS[text[i] & 0xff];
      invalid |= sextet;
      bits = bits << 6 | sextet;
    }
    int length = sextets * 6;
    return invalid < 0 ? NOT_SHORT : bits << (Long.SIZE - length) >> (Long.SIZE - (length & ~7));
  }

  @Override
  void binary(byte[] bytes, int offset, int length, OpenRow row) {
    long unscaled = NOT_SHORT;
    if (length > 0 && length <= Long.BYTES) {
      unscaled = bytes[offset];
      for (int i = 1; i < length; i++) {
        unscaled = unscaled << 8 | (bytes[offset + i] & 0xff);
      }
    }
    if (!putDirectly(unscaled, row)) {
      put(decimal(bytes, offset, length, scale), row);
    }
  }

  private boolean putDirectly(long unscaled, OpenRow row) {
    if (unscaled <= -directBound || unscaled >= directBound) {
      return false;
    }
    row.rows.putLong(column, unscaled);
    return true;
  }

  /** Debezium's VariableScaleDecimal. */
  @Override
  void tree(Object value, OpenRow row) {
    if (value instanceof Map<?, ?> parts && parts.get("scale") instanceof Long ownScale) {
      Object unscaled = parts.get("value");
      if (unscaled instanceof String text) {
        byte[] spelled = text.getBytes(StandardCharsets.UTF_8);
        unscaled = parseBase64(spelled, 0, spelled.length);
      }
      if (unscaled instanceof byte[] bytes && ownScale == ownScale.intValue()) {
        put(decimal(bytes, 0, bytes.length, ownScale.intValue()), row);
        return;
      }
    }
    super.tree(value, row);
  }

  private BigDecimal decimal(byte[] unscaled, int offset, int length, int ownScale) {
    if (length == 0) {
      throw unfit("a decimal without digits");
    }
    if (length > Limits.DIGITS) {
      throw tooManyDigits();
    }
    return bounded(new BigDecimal(new BigInteger(unscaled, offset, length), ownScale));
  }

  /** Where the scale varies 1.0 equals 1.00, and as text in a key they must be the same. */
  private void put(BigDecimal value, OpenRow row) {
    putNumber(scaleVaries ? value.stripTrailingZeros() : value, row);
  }
}
