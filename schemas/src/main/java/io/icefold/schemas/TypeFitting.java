package io.icefold.schemas;

import io.icefold.common.IcefoldException;
import io.icefold.schemas.History.Member;
import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceType.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Gives a column a type that takes a source field's values. A column's type never narrows. */
final class TypeFitting {
  private static final Set<String> NESTED = Set.of("struct", "list", "map");

  private TypeFitting() {}

  /** Fits the column itself. What is inside a nested one is the caller's to fit. */
  static void fit(
      Column column,
      SourceType source,
      @Nullable ColumnOverride declared,
      @Nullable Member before,
      @Nullable Member after) {
    if (declared != null) {
      declare(column, declared.type());
      if (!takes(column, source) && !mayConvert(column, source)) {
        throw misfit(column, source);
      }
      return;
    }
    String type = Timeline.typeName(source);
    boolean changed = before != null && changed(column, before.type(), type);
    changed |= after != null && changed(column, type, after.type());
    if (column.undecided != null && source.isNested()) {
      column.becomeEmpty(nestedKind(source));
    } else if (column.undecided != null) {
      column.become(source.natural());
    } else if (source.isNested() ? !takes(column, source) : changed || !takes(column, source)) {
      PrimitiveType stored = column.primitive();
      PrimitiveType wider =
          stored == null || source.isNested() ? null : Casts.join(stored, source.natural());
      if (wider == null) {
        throw misfit(column, source);
      }
      column.become(wider);
    }
  }

  /** Gives a column the type that the configuration names, where its values allow. */
  static void declare(Column column, Type declared) {
    PrimitiveType stored = column.primitive();
    boolean widens =
        stored != null
            && declared instanceof PrimitiveType wanted
            && !Casts.holds(stored, wanted)
            && Casts.mayHold(wanted, stored);
    if (column.undecided != null || widens) {
      column.become(declared);
    }
  }

  /** Whether the source's type changed; throws when that leaves stored values in doubt. */
  private static boolean changed(Column column, String older, String newer) {
    if (older.equals(newer)) {
      return false;
    }
    String name = ConfigLines.quoted(column.path());
    if (NESTED.contains(older) || NESTED.contains(newer)) {
      throw cannotHoldBoth(column, "changed from %s to %s".formatted(older, newer));
    }
    PrimitiveType from = Types.fromPrimitiveString(older);
    PrimitiveType to = Types.fromPrimitiveString(newer);
    if (!Casts.isPredictable(from, to)) {
      Type otherwise = Casts.mayHold(to, from) ? to : Types.StringType.get();
      Type both = Objects.requireNonNullElse(Casts.join(from, to), otherwise);
      throw new IcefoldException(
          ("Column %s changed from %s to %s, and the events do not show what the database made of"
                  + " its older values. Set %s to keep them as they were, and take an incremental"
                  + " snapshot of the source table to get the new ones.")
              .formatted(name, from, to, ConfigLines.column(column.path(), both)));
    }
    return true;
  }

  /** Whether the column takes the source as it is. Other writers choose other types than ours. */
  private static boolean takes(Column column, SourceType source) {
    if (column.kind() == TypeID.VARIANT) {
      return !source.isTemporal()
          && !Set.of(Kind.DECIMAL, Kind.BYTES, Kind.BITS).contains(source.kind());
    }
    PrimitiveType type = column.primitive();
    if (source.isNested() || type == null) {
      return source.isNested() && (column.isText() || column.kind() == nestedKind(source));
    }
    TypeID kind = type.typeId();
    return Casts.holds(type, source.natural())
        || switch (source.kind()) {
          case STRING -> kind == TypeID.UUID || kind == TypeID.DECIMAL || isTemporal(type);
          case DECIMAL -> source.natural().typeId() == TypeID.STRING && kind == TypeID.DECIMAL;
          case BYTES, BITS -> kind == TypeID.FIXED || kind == TypeID.UUID;
          case UUID -> kind == TypeID.FIXED || kind == TypeID.BINARY;
          case DATE, TIME -> Casts.isInteger(type) && source.from() != SourceRules.From.TEXT;
          case TIMESTAMP, TIMESTAMPTZ ->
              Casts.isTimestamp(type)
                  || (kind == TypeID.LONG && source.from() != SourceRules.From.TEXT);
          default -> false;
        };
  }

  /** Whether a type that the user chose can be tried value by value. */
  private static boolean mayConvert(Column column, SourceType source) {
    PrimitiveType type = column.primitive();
    if (type == null || source.isNested()) {
      return false;
    }
    return switch (source.kind()) {
      case STRING, UNTYPED -> true;
      case INT, LONG -> Casts.isNumber(type) || isTemporal(type) || type.typeId() == TypeID.BOOLEAN;
      case FLOAT, DOUBLE, DECIMAL -> Casts.isNumber(type);
      case BYTES -> type.typeId() == TypeID.DECIMAL;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> Casts.isTimestamp(type) || type.typeId() == TypeID.DATE;
      default -> false;
    };
  }

  private static boolean isTemporal(Type type) {
    return Casts.isTimestamp(type) || type.typeId() == TypeID.DATE || type.typeId() == TypeID.TIME;
  }

  private static TypeID nestedKind(SourceType source) {
    if (source.kind() == Kind.STRUCT) {
      return TypeID.STRUCT;
    }
    return source.kind() == Kind.LIST ? TypeID.LIST : TypeID.MAP;
  }

  private static IcefoldException misfit(Column column, SourceType source) {
    String cause =
        "is %s in the records and %s in the table or under `columns`"
            .formatted(Timeline.typeName(source), column.typeName());
    if (column.primitive() == null && column.stored != null) {
      return cannotHoldBoth(column, cause);
    }
    return new IcefoldException(
        "Column %s %s. Set %s to hold both."
            .formatted(
                ConfigLines.quoted(column.path()),
                cause,
                ConfigLines.column(column.path(), "string")));
  }

  private static IcefoldException cannotHoldBoth(Column column, String cause) {
    return new IcefoldException(
        "Column %s %s. Route this topic to a new table with %s, or go on without it with %s."
            .formatted(
                ConfigLines.quoted(column.path()),
                cause,
                ConfigLines.column(column.path(), "string"),
                ConfigLines.list("exclude-columns", List.of(column.path()))));
  }
}
