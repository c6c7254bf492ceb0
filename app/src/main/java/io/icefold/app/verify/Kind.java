package io.icefold.app.verify;

import io.icefold.schemas.Temporals;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * A family of database types, and the one form that its values are compared in. The database gives
 * text; the table gives a typed value, or text in the connector's spelling. It is parsed apart from
 * the decoder, so that a fault there shows as a difference here.
 */
enum Kind {
  TEXT,
  /** Integers, decimals and booleans. */
  NUMBER,
  FLOAT,
  DOUBLE,
  BYTES,
  BITS,
  /** Unlike fixed bit strings, these differ by their leading zeros. */
  VARYING_BITS,
  DATE,
  TIME,
  TIMESTAMP,
  INTERVAL,
  /** For a database that spells one document in several ways. */
  JSON,
  HSTORE,
  POINT;

  private static final int LONG_DIGITS = 18;

  /** Text that has no such form, like a zero date, stays text and so equals no typed value. */
  Object fromText(String text) {
    try {
      return switch (this) {
        case TEXT, VARYING_BITS -> text;
        case NUMBER -> number(text);
        case FLOAT -> (double) Float.parseFloat(text);
        case DOUBLE -> Double.parseDouble(text);
        case BYTES -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
        case BITS -> new BigInteger(text, 2).toString(2);
        case DATE -> TimeText.epochDay(text);
        case TIME -> TimeText.microOfDay(text);
        case TIMESTAMP -> TimeText.epochMicros(text);
        case INTERVAL -> TimeText.interval(text);
        case JSON -> Documents.json(text);
        case HSTORE -> Documents.hstore(text);
        case POINT ->
            Stream.of(text.substring(1, text.length() - 1).split(","))
                .map(Double::valueOf)
                .toList();
      };
    } catch (IllegalArgumentException
        | ArithmeticException
        | IndexOutOfBoundsException
        | DateTimeException e) {
      return text;
    }
  }

  /** From one of Iceberg's internal values. */
  Object fromStored(Object value) {
    if (value instanceof String text) {
      return fromText(text);
    }
    if (this == TEXT) {
      return value instanceof ByteBuffer bytes
          ? StandardCharsets.UTF_8.decode(bytes.duplicate()).toString()
          : value.toString();
    }
    if (this == BITS || this == VARYING_BITS) {
      return bits(value);
    }
    if (value instanceof Number number) {
      return fromNumber(number);
    }
    if (value instanceof Boolean flag) {
      return flag ? 1L : 0L;
    }
    if (this == POINT && value instanceof StructLike point) {
      return Arrays.asList(point.get(0, Object.class), point.get(1, Object.class));
    }
    return value;
  }

  /** Whether the database finds a row by what {@link #spell} gives for its key. */
  boolean canLookUp() {
    return this == TEXT || this == NUMBER || this == BYTES || this == DATE || this == TIMESTAMP;
  }

  /** Spells a value for people and for the database. Different values are spelled differently. */
  String spell(Object value) {
    if (this == DATE && value instanceof Long day) {
      return Temporals.dateText(day);
    }
    if (this == TIMESTAMP && value instanceof Long micros) {
      return micros == Temporals.INFINITE_TIMESTAMP || micros == -Temporals.INFINITE_TIMESTAMP
          ? Temporals.infinityText(micros > 0)
          : DateTimeUtil.microsToIsoTimestamp(micros);
    }
    if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  /** A long where the number is one, else a decimal without trailing zeros. */
  static Object number(BigDecimal value) {
    BigDecimal bare = value.stripTrailingZeros();
    // The first test spares 1e999999999 from being expanded.
    if (bare.scale() <= 0 && bare.scale() >= -LONG_DIGITS) {
      BigInteger whole = bare.toBigInteger();
      if (whole.bitLength() < Long.SIZE) {
        return whole.longValue();
      }
    }
    return bare;
  }

  private static Object number(String text) {
    return switch (text) {
      case "t", "true" -> 1L;
      case "f", "false" -> 0L;
      default ->
          isShortInteger(text) ? (Object) Long.parseLong(text) : number(new BigDecimal(text));
    };
  }

  private static boolean isShortInteger(String text) {
    return text.length() <= LONG_DIGITS && text.indexOf('.') < 0 && text.indexOf('E') < 0;
  }

  private Object fromNumber(Number number) {
    if (this == FLOAT && number instanceof Double wide) {
      // A float that came as a JSON number without a schema was read from its shortest digits.
      float narrow = wide.floatValue();
      return Double.parseDouble(Float.toString(narrow)) == wide ? (double) narrow : wide;
    }
    if (this == FLOAT || this == DOUBLE || number instanceof Double || number instanceof Float) {
      return number.doubleValue();
    }
    return number instanceof BigDecimal decimal ? number(decimal) : (Object) number.longValue();
  }

  private static Object bits(Object value) {
    if (value instanceof Boolean bit) {
      return bit ? "1" : "0";
    }
    return value instanceof ByteBuffer bytes
        ? new BigInteger(1, ByteBuffers.toByteArray(bytes)).toString(2)
        : value;
  }
}
