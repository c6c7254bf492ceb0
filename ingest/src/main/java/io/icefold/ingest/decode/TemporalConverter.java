package io.icefold.ingest.decode;

import static io.icefold.schemas.Temporals.NANOS_PER_SECOND;
import static io.icefold.schemas.Temporals.SECONDS_PER_DAY;

import io.icefold.schemas.Binding;
import io.icefold.schemas.Casts;
import io.icefold.schemas.ConfigLines;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType.Kind;
import io.icefold.schemas.Temporals;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads dates, times and timestamps, in any unit or as text, into such a column or a string. */
final class TemporalConverter extends Converter {
  // What Debezium sends for PostgreSQL's infinities, whatever the unit. Some releases go further.
  private static final long INFINITE_TIMESTAMP = 9_223_372_036_825_200_000L;
  private static final long MINUS_INFINITE_TIMESTAMP = -9_223_372_036_832_400_000L;
  private static final long INFINITE_DATE = 2_146_033_979;
  private static final long MINUS_INFINITE_DATE = -2_147_472_691;

  /** Past the year 9999, a bare number is more likely in another unit than in days. */
  private static final long MAX_LIKELY_DAYS = 2_932_896;

  private final Kind kind;

  /** The records' units in a second; 0 for days, or when it is not known. */
  private final long perSecond;

  /** Numbers nearer to zero than this are stored as they are; 0 when none is. */
  private final long directBound;

  private final IsoText iso = new IsoText();

  TemporalConverter(Binding binding, int column) {
    super(binding, column);
    kind = binding.source().isTemporal() ? binding.source().kind() : kindOf(type);
    perSecond = perSecond(from());
    if (type.typeId() == Type.TypeID.DATE) {
      directBound = kind == Kind.DATE && perSecond == 0 ? MAX_LIKELY_DAYS : 0;
    } else {
      directBound =
          Casts.isTimestamp(type) && perSecond == Casts.perSecond(type) ? INFINITE_TIMESTAMP : 0;
    }
  }

  private static Kind kindOf(Type type) {
    return switch (type.typeId()) {
      case DATE -> Kind.DATE;
      case TIME -> Kind.TIME;
      default -> Casts.isZoned(type) ? Kind.TIMESTAMPTZ : Kind.TIMESTAMP;
    };
  }

  private static long perSecond(@Nullable From unit) {
    if (unit == From.MILLIS) {
      return 1_000;
    }
    return unit == From.MICROS
        ? Temporals.MICROS_PER_SECOND
        : unit == From.NANOS ? NANOS_PER_SECOND : 0;
  }

  @Override
  void integer(long value, OpenRow row) {
    if (value > -directBound && value < directBound) {
      row.rows.putLong(column, value);
    } else if (perSecond != 0) {
      putUnits(value, row);
    } else if (kind == Kind.DATE) {
      putDays(value, row);
    } else {
      throw askFrom("in which unit", "micros", "`from: millis` or `from: nanos`");
    }
  }

  private void putUnits(long value, OpenRow row) {
    if (value >= INFINITE_TIMESTAMP || value <= MINUS_INFINITE_TIMESTAMP) {
      putInfinity(value > 0, row);
    } else {
      long nanos = Math.floorMod(value, perSecond) * (NANOS_PER_SECOND / perSecond);
      put(Math.floorDiv(value, perSecond), (int) nanos, row);
    }
  }

  private void putDays(long days, OpenRow row) {
    boolean isInt = days == (int) days;
    if (isInt && (days >= INFINITE_DATE || days <= MINUS_INFINITE_DATE)) {
      putInfinity(days > 0, row);
    } else if (isInt && (isFrom(Kind.DATE) || Math.abs(days) <= MAX_LIKELY_DAYS)) {
      put(days * SECONDS_PER_DAY, 0, row);
    } else {
      throw unfit(
          "a number too large for days",
          ConfigLines.column(binding.path(), type, "millis") + " if that is its unit");
    }
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    if (iso.parse(bytes, offset, length, kind == Kind.TIME)) {
      requireKnownZone();
      put(iso.seconds - iso.offsetSeconds, iso.nanos, row);
      return;
    }
    String text = ascii(bytes, offset, length);
    if (text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity")) {
      putInfinity(bytes[offset] != '-', row);
    } else if (type.typeId() == Type.TypeID.STRING) {
      row.rows.putBytes(column, bytes, offset, length);
    } else {
      throw unfit("text that is not in ISO 8601");
    }
  }

  /** Debezium puts a Z on values without a zone, so that one is no evidence of any. */
  private void requireKnownZone() {
    if (kind == Kind.TIMESTAMPTZ && !iso.hasOffset) {
      throw unfit("text without a zone offset", ConfigLines.column(binding.path(), "timestamp"));
    }
    if (kind != Kind.TIMESTAMPTZ && iso.offsetSeconds != 0) {
      String holder = kind == Kind.TIMESTAMP ? "timestamptz" : "string";
      throw unfit("text with a zone offset", ConfigLines.column(binding.path(), holder));
    }
  }

  private void putInfinity(boolean positive, OpenRow row) {
    long sign = positive ? 1 : -1;
    switch (type.typeId()) {
      case STRING -> row.rows.put(column, Temporals.infinityText(positive));
      case DATE -> row.rows.putLong(column, sign * Temporals.INFINITE_DATE);
      case TIME -> throw unfit("a time outside of a day");
      default -> row.rows.putLong(column, sign * Temporals.INFINITE_TIMESTAMP);
    }
  }

  private void put(long seconds, int nanos, OpenRow row) {
    switch (type.typeId()) {
      case STRING -> row.rows.put(column, spell(seconds, nanos));
      case DATE -> row.rows.putLong(column, days(seconds, nanos));
      case TIME -> row.rows.putLong(column, timeOfDay(seconds, nanos));
      default -> row.rows.putLong(column, units(seconds, nanos));
    }
  }

  private String spell(long seconds, int nanos) {
    return switch (kind) {
      case DATE -> Temporals.dateText(days(seconds, nanos));
      case TIME -> Temporals.timeText(seconds, nanos);
      default -> Temporals.timestampText(seconds, nanos, kind == Kind.TIMESTAMPTZ);
    };
  }

  private long days(long seconds, int nanos) {
    long days = seconds / SECONDS_PER_DAY;
    if (nanos != 0 || seconds % SECONDS_PER_DAY != 0 || days != (int) days) {
      throw unfit("a time of day too, or a date out of range");
    }
    return days;
  }

  /** Iceberg's day ends a microsecond before PostgreSQL's 24:00. */
  private long timeOfDay(long seconds, int nanos) {
    if (seconds == SECONDS_PER_DAY && nanos == 0) {
      return units(seconds, nanos) - 1;
    }
    if (seconds < 0 || seconds >= SECONDS_PER_DAY) {
      throw unfit("a time outside of a day");
    }
    return units(seconds, nanos);
  }

  private long units(long seconds, int nanos) {
    boolean inNanos = type.typeId() == Type.TypeID.TIMESTAMP_NANO;
    if (!inNanos && nanos % Temporals.NANOS_PER_MICRO != 0) {
      throw unfit("digits finer than microseconds");
    }
    try {
      return Math.addExact(
          Math.multiplyExact(seconds, Casts.perSecond(type)),
          inNanos ? nanos : nanos / Temporals.NANOS_PER_MICRO);
    } catch (ArithmeticException e) {
      throw unfit("a time out of its range");
    }
  }
}
