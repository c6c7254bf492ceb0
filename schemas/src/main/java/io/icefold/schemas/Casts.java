package io.icefold.schemas;

import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Which primitive types hold which others, and the exact conversions between them. Stored rows and
 * records of an older shape both go through here, so they end up alike.
 */
public final class Casts {
  private static final int INT_DIGITS = 10;
  private static final int LONG_DIGITS = 19;

  private Casts() {}

  /** Whether every value of {@code from} has a form in {@code to}. */
  static boolean holds(Type to, PrimitiveType from) {
    TypeID source = from.typeId();
    boolean small = source == TypeID.BOOLEAN || source == TypeID.INTEGER;
    return from.equals(to)
        || switch (to.typeId()) {
          case STRING -> true;
          case INTEGER, LONG -> small;
          case DOUBLE -> small || source == TypeID.FLOAT;
          case DECIMAL ->
              isExactNumber(from) && scale(from) <= scale(to) && whole(from) <= whole(to);
          case TIMESTAMP -> source == TypeID.DATE && !isZoned(to);
          case BINARY -> source == TypeID.FIXED;
          default -> false;
        };
  }

  /** Whether values can be tried one by one, because at least some have a form in {@code to}. */
  static boolean mayHold(Type to, PrimitiveType from) {
    return holds(to, from)
        || (isNumber(from) && isNumber(to))
        || (isTimestamp(from) && isTimestamp(to));
  }

  /**
   * Whether a database that changes a column's type this way leaves values that we can work out.
   */
  static boolean isPredictable(PrimitiveType older, PrimitiveType newer) {
    if (older.equals(newer)) {
      return true;
    }
    if (newer.typeId() == TypeID.STRING) {
      // Each database spells floats, times and bytes its own way.
      return isExactNumber(older) || older.typeId() == TypeID.UUID || older.typeId() == TypeID.DATE;
    }
    // Fewer whole digits fail in the database unless every value fits. Fewer decimals round.
    return (isExactNumber(older) && isExactNumber(newer) && scale(older) <= scale(newer))
        || holds(newer, older);
  }

  /** The narrowest type that holds both, if there is one. */
  static @Nullable PrimitiveType join(PrimitiveType first, PrimitiveType second) {
    if (holds(first, second)) {
      return first;
    }
    if (holds(second, first)) {
      return second;
    }
    if (!isExactNumber(first) || !isExactNumber(second)) {
      return null;
    }
    int scale = Math.max(scale(first), scale(second));
    int precision = Math.max(whole(first), whole(second)) + scale;
    // What does not fit 38 digits is refused when it is met; real columns rarely have any.
    return Types.DecimalType.of(Math.min(precision, SourceType.MAX_PRECISION), scale);
  }

  /** Converts an internal value, or returns null when that would change it. */
  public static @Nullable Object cast(Object value, Type from, Type to) {
    if (from.equals(to)) {
      return value;
    }
    if (to.typeId() == TypeID.STRING) {
      return text(value, from);
    }
    if (isTimestamp(to)) {
      return timestamp(((Number) value).longValue(), from, to);
    }
    if (value instanceof Boolean flag) {
      return number(flag ? 1 : 0, to);
    }
    return value instanceof Number number ? number(number, to) : value;
  }

  /** Converts any number to a numeric type or text, or returns null when that would change it. */
  public static @Nullable Object number(Number value, Type to) {
    if (to.typeId() == TypeID.STRING) {
      return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    }
    if (value instanceof Double || value instanceof Float) {
      double real = value.doubleValue();
      if (to.typeId() == TypeID.DOUBLE) {
        return real;
      }
      if (to.typeId() == TypeID.FLOAT && (Double.isNaN(real) || (float) real == real)) {
        return (float) real;
      }
      return Double.isFinite(real) ? exact(new BigDecimal(value.toString()), to) : null;
    }
    return exact(
        value instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(value.longValue()), to);
  }

  private static @Nullable Object exact(BigDecimal value, Type to) {
    try {
      return switch (to.typeId()) {
        case INTEGER -> Integer.valueOf(value.intValueExact());
        case LONG -> Long.valueOf(value.longValueExact());
        case FLOAT ->
            printsAs(value.floatValue(), value) ? Float.valueOf(value.floatValue()) : null;
        case DOUBLE ->
            printsAs(value.doubleValue(), value) ? Double.valueOf(value.doubleValue()) : null;
        case DECIMAL ->
            value.signum() == 0 || (long) value.precision() - value.scale() <= whole(to)
                ? value.setScale(scale(to))
                : null;
        default -> null;
      };
    } catch (ArithmeticException inexact) {
      return null;
    }
  }

  /** Whether the digits are what some correct printer writes for this float or double. */
  private static boolean printsAs(Number real, BigDecimal digits) {
    if (!Double.isFinite(real.doubleValue())) {
      return false;
    }
    BigDecimal exact = new BigDecimal(real.doubleValue());
    return exact.round(new MathContext(digits.precision())).compareTo(digits) == 0
        || new BigDecimal(real.toString()).compareTo(digits) == 0;
  }

  private static @Nullable Long timestamp(long value, Type from, Type to) {
    long infinity =
        from.typeId() == TypeID.DATE ? Temporals.INFINITE_DATE : Temporals.INFINITE_TIMESTAMP;
    if (value == infinity || value == -infinity) {
      return Long.signum(value) * Temporals.INFINITE_TIMESTAMP;
    }
    try {
      if (from.typeId() == TypeID.DATE) {
        return Math.multiplyExact(value, Temporals.SECONDS_PER_DAY * perSecond(to));
      }
      if (perSecond(to) >= perSecond(from)) {
        return Math.multiplyExact(value, perSecond(to) / perSecond(from));
      }
      return value % Temporals.NANOS_PER_MICRO == 0 ? value / Temporals.NANOS_PER_MICRO : null;
    } catch (ArithmeticException outOfRange) {
      return null;
    }
  }

  private static String text(Object value, Type type) {
    return switch (type.typeId()) {
      case DATE -> Temporals.dateText((Integer) value);
      case TIME, TIMESTAMP, TIMESTAMP_NANO -> temporalText((Long) value, type);
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case BINARY, FIXED ->
          Base64.getEncoder().encodeToString(ByteBuffers.toByteArray((ByteBuffer) value));
      default -> value.toString();
    };
  }

  private static String temporalText(long value, Type type) {
    if (value == Temporals.INFINITE_TIMESTAMP || value == -Temporals.INFINITE_TIMESTAMP) {
      return Temporals.infinityText(value > 0);
    }
    long perSecond = perSecond(type);
    long seconds = Math.floorDiv(value, perSecond);
    int nanos = (int) (Math.floorMod(value, perSecond) * (Temporals.NANOS_PER_SECOND / perSecond));
    return type.typeId() == TypeID.TIME
        ? Temporals.timeText(seconds, nanos)
        : Temporals.timestampText(seconds, nanos, isZoned(type));
  }

  public static boolean isTimestamp(Type type) {
    return type.typeId() == TypeID.TIMESTAMP || type.typeId() == TypeID.TIMESTAMP_NANO;
  }

  public static boolean isZoned(Type type) {
    return (type instanceof Types.TimestampType micros && micros.shouldAdjustToUTC())
        || (type instanceof Types.TimestampNanoType nanos && nanos.shouldAdjustToUTC());
  }

  /** How many of a time's or a timestamp's units make a second. */
  public static long perSecond(Type type) {
    return type.typeId() == TypeID.TIMESTAMP_NANO
        ? Temporals.NANOS_PER_SECOND
        : Temporals.MICROS_PER_SECOND;
  }

  static boolean isInteger(Type type) {
    return type.typeId() == TypeID.INTEGER || type.typeId() == TypeID.LONG;
  }

  static boolean isReal(Type type) {
    return type.typeId() == TypeID.FLOAT || type.typeId() == TypeID.DOUBLE;
  }

  static boolean isNumber(Type type) {
    return isInteger(type) || isReal(type) || type.typeId() == TypeID.DECIMAL;
  }

  private static boolean isExactNumber(Type type) {
    return isInteger(type) || type.typeId() == TypeID.DECIMAL || type.typeId() == TypeID.BOOLEAN;
  }

  private static int scale(Type exactNumber) {
    return exactNumber instanceof Types.DecimalType decimal ? decimal.scale() : 0;
  }

  /** Digits before the point. */
  private static int whole(Type exactNumber) {
    return switch (exactNumber.typeId()) {
      case BOOLEAN -> 1;
      case INTEGER -> INT_DIGITS;
      case LONG -> LONG_DIGITS;
      default -> ((Types.DecimalType) exactNumber).precision() - scale(exactNumber);
    };
  }
}
