package io.icefold.schemas;

import io.icefold.common.IcefoldException;
import io.icefold.schemas.History.Constant;
import io.icefold.schemas.History.Past;
import io.icefold.schemas.SourceRules.NewColumnDefault;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What rows have in a column that was added after they were written. */
final class Defaults {
  private final Sighting sighting;
  private final SchemaPlanner.ValueReader values;

  Defaults(Sighting sighting, SchemaPlanner.ValueReader values) {
    this.sighting = sighting;
    this.values = values;
  }

  /**
   * What the field's schema suggests, or null when older rows have nothing.
   *
   * @param seen the field's value in the record at hand, if that is known
   */
  @Nullable Past pastOf(SourceField field, @Nullable Object seen) {
    SourceType type = field.type();
    if (field.defaultValue() == null) {
      // The database gave older rows something: a default that is gone again, or a generated value.
      return !field.optional() && sighting.isFromDatabase() ? new Past(null, false) : null;
    }
    Object value = type.isNested() ? null : values.read(type, field.defaultValue());
    if (value == null || standsForFunction(type, value)) {
      return new Past(null, false);
    }
    // From PostgreSQL, nextval() and other functions show as 0 or an empty text. A row that has
    // this very value rules them out.
    boolean mayBeFunction =
        (sighting.isFromPostgres() || (sighting.connector().isEmpty() && sighting.isFromDatabase()))
            && !(value instanceof Boolean)
            && Placeholders.isMadeUp(value)
            && !(seen != null && value.equals(values.read(type, seen)));
    return new Past(Constant.of(type.natural(), value), !field.optional() && !mayBeFunction);
  }

  /**
   * The value for older rows, or null for none.
   *
   * @throws IcefoldException when the events cannot tell and the configuration does not
   */
  static @Nullable Constant decide(String path, @Nullable Past past, NewColumnDefault setting) {
    if (past == null || past.certain()) {
      return past == null ? null : past.value();
    }
    return switch (setting) {
      case FILL -> past.value();
      case LEAVE_NULL -> null;
      case STOP -> throw undecidable(path, past);
    };
  }

  private static IcefoldException undecidable(String path, Past past) {
    String message =
        past.value() == null
            ? "Column %s was added, and the database may have given older rows values that the"
                + " events do not carry. Set `new-column-default: leave-null` to go on without them,"
                + " and take an incremental snapshot of the source table to get them."
            : "Column %s was added with a default, and the events do not tell whether older rows"
                + " have it. Set `new-column-default: fill` if they do (ADD COLUMN ... DEFAULT with a"
                + " constant), or `new-column-default: leave-null` if not (a later SET DEFAULT).";
    return new IcefoldException(message.formatted(ConfigLines.quoted(path)));
  }

  /** Debezium shows now() as the epoch, and a generated UUID as zeros. */
  private static boolean standsForFunction(SourceType type, Object value) {
    return (type.isTemporal() && Placeholders.isMadeUp(value)) || value.equals(new UUID(0, 0));
  }
}
