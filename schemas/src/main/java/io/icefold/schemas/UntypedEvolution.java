package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import io.icefold.schemas.History.Names;
import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceRules.MissingFields;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Fits a table to a record without a schema. A type comes from the table, then from the
 * configuration, then from the value.
 */
final class UntypedEvolution {
  private final SourceRules rules;
  private final Selection selection;
  private final TableDraft draft;
  private final Sighting sighting;

  UntypedEvolution(Evolution evolution) {
    this.rules = evolution.rules();
    this.selection = evolution.selection();
    this.draft = evolution.draft();
    this.sighting = evolution.sighting();
  }

  /** Changes the draft, and returns the newest names that the source's rows are known to have. */
  @Nullable Names evolve(@Nullable Names known) {
    Names newest = known;
    // Debezium names every column in every row, so a name that goes as another comes may be a
    // rename. Other producers leave fields out at will.
    if (!sighting.connector().isEmpty() && rules.missingFields() == MissingFields.CLEAR) {
      Names seen = new Names(sighting.stamp(), List.copyOf(sighting.row().keySet()));
      newest = known == null ? seen : compare(known, seen);
    }
    fitFields(draft.root, sighting.row(), false);
    return newest;
  }

  private Names compare(Names known, Names seen) {
    Column root = draft.root;
    if (seen.names().stream()
        .allMatch(name -> !selection.keeps(name) || root.find(name, any -> true) != null)) {
      return known;
    }
    boolean isNewer = !seen.since().isBefore(known.since());
    Names newer = isNewer ? seen : known;
    new Renames(rules, "", (isNewer ? known : seen).names(), newer.names())
        .settle(sighting.isFromPostgres())
        .forEach(
            (name, old) -> {
              selection.requireSameChoice(name, old);
              Column column = root.find(isNewer ? old : name, any -> true);
              if (column != null && isNewer) {
                Evolution.followRename(draft, column, old, name);
              } else if (column != null) {
                column.answerTo(old);
              }
            });
    return newer;
  }

  private void fitFields(Column struct, Map<?, ?> row, boolean unfit) {
    List<String> names =
        row.keySet().stream()
            .map(Object::toString)
            .filter(name -> selection.keeps(Selection.path(struct.path(), name)))
            .toList();
    Map<String, Column> columns = Evolution.match(rules, struct, names, Set.of());
    Set<Column> present = new HashSet<>(columns.values());
    for (String name : names) {
      Column column = columns.get(name);
      if (column == null) {
        column = adopt(struct, name, present);
      } else if (!column.name.equalsIgnoreCase(name) && !column.aliases.contains(name)) {
        draft.rename(column, name);
      }
      column.answerTo(name);
      present.add(column);
      boolean misfits = unfit || (struct == draft.root && sighting.unfit().contains(name));
      fit(column, row.get(name), selection.declared(column, names), misfits);
    }
    if (struct != draft.root || rules.missingFields() == MissingFields.CLEAR) {
      struct.children.stream()
          .filter(child -> !present.contains(child))
          .forEach(child -> Evolution.allowNull(draft, child));
    }
  }

  /** The column of a name that the table has not met: the one it was renamed to, or a new one. */
  private Column adopt(Column struct, String name, Set<Column> present) {
    List<String> absent =
        struct.children.stream()
            .filter(child -> !present.contains(child))
            .map(c -> c.name)
            .toList();
    for (String later : new Renames(rules, struct.path(), List.of(name), absent).pairs().keySet()) {
      return requireNonNull(struct.named(later));
    }
    // The record has both spellings, so they are two columns.
    struct.children.forEach(child -> child.aliases.remove(name));
    return struct.add(name);
  }

  private void fit(
      Column column, @Nullable Object value, @Nullable ColumnOverride declared, boolean unfit) {
    if (declared != null && (unfit || column.undecided != null)) {
      TypeFitting.declare(column, declared.type());
    }
    if (value == null) {
      Evolution.allowNull(draft, column);
      return;
    }
    if (column.parent == draft.root && Placeholders.isUnchanged(value)) {
      return;
    }
    if (column.undecided != null) {
      decide(column, value);
    }
    if (value instanceof Map<?, ?> map && column.kind() == TypeID.STRUCT) {
      fitFields(column, map, unfit);
    } else if (value instanceof Map<?, ?> map && column.kind() == TypeID.MAP) {
      map.values().forEach(each -> fit(column.children.get(1), each, null, unfit));
    } else if (value instanceof List<?> list && column.kind() == TypeID.LIST) {
      list.forEach(each -> fit(column.children.get(0), each, null, unfit));
    } else if (declared == null && (unfit || column.stored == null || column.heldOnlyNulls())) {
      widen(column, value);
    }
  }

  private void decide(Column column, Object value) {
    if (value instanceof Map<?, ?> map) {
      if (selection.prune(column.path(), map) instanceof Map<?, ?> kept && kept.isEmpty()) {
        column.undecided = Undecided.EMPTY_OBJECTS;
      } else {
        column.becomeEmpty(TypeID.STRUCT);
      }
    } else if (column.undecided == Undecided.EMPTY_OBJECTS) {
      column.become(Types.StringType.get());
    } else if (value instanceof List) {
      column.becomeEmpty(TypeID.LIST);
    } else {
      column.become(typeOf(value));
    }
  }

  private static PrimitiveType typeOf(Object scalar) {
    if (scalar instanceof JsonNumber number) {
      if (!number.isWhole()) {
        return Types.DoubleType.get();
      }
      return number.text().length() <= SourceType.MAX_PRECISION
          ? Types.DecimalType.of(SourceType.MAX_PRECISION, 0)
          : Types.StringType.get();
    }
    if (scalar instanceof Long) {
      return Types.LongType.get();
    }
    return scalar instanceof Boolean ? Types.BooleanType.get() : Types.StringType.get();
  }

  /** Only numbers widen by themselves. Any other misfit is more likely a bad record. */
  private static void widen(Column column, Object value) {
    PrimitiveType type = column.primitive();
    if (type == null || !Casts.isInteger(type)) {
      return;
    }
    if (value instanceof Long whole && whole != whole.intValue()) {
      column.become(Types.LongType.get());
    } else if (value instanceof JsonNumber && Casts.isNumber(typeOf(value))) {
      column.become(typeOf(value));
    }
  }
}
