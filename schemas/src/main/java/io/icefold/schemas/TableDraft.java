package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.SchemaChange.Backfill;
import io.icefold.schemas.SchemaChange.Conversion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A table's columns as they should become, and the Iceberg updates that take it there. */
final class TableDraft {
  private static final String DROPPED_SUFFIX = "__dropped";

  final Column root;

  /** Empty for an append table. */
  final List<Column> key = new ArrayList<>();

  private final List<Column> storedKey;
  private final List<Consumer<UpdateSchema>> steps = new ArrayList<>();
  private final List<Backfill> backfills = new ArrayList<>();
  private final List<String> description = new ArrayList<>();

  TableDraft(Schema stored, History history) {
    root = Column.root(stored.asStruct(), history.notes());
    root.all()
        .filter(each -> each.parent != null)
        .filter(each -> stored.identifierFieldIds().contains(requireNonNull(each.stored).fieldId()))
        .forEach(key::add);
    storedKey = List.copyOf(key);
  }

  /** A column that has the name already is set aside. */
  void rename(Column column, String name) {
    Column holder = requireNonNull(column.parent).named(name);
    if (holder == column) {
      return;
    }
    if (holder != null) {
      setAside(holder);
    }
    column.aliases.add(column.name);
    column.aliases.remove(name);
    move(column, name);
  }

  /** Frees a dropped column's name for another, and keeps its values. */
  void setAside(Column column) {
    column.aliases.clear();
    move(column, freeName(requireNonNull(column.parent), column.name));
  }

  static String freeName(Column struct, String wanted) {
    String name = wanted;
    for (int attempt = 1; struct.named(name) != null; attempt++) {
      name = wanted + DROPPED_SUFFIX + (attempt == 1 ? "" : attempt);
    }
    return name;
  }

  private void move(Column column, String name) {
    if (column.stored != null) {
      String old = column.fullName();
      steps.add(update -> update.renameColumn(old, name));
      description.add("rename " + old + " to " + name);
    }
    column.name = name;
  }

  Schema toSchema() {
    if (root.all().count() > Limits.COLUMNS + 1) {
      throw Limits.tooManyColumns();
    }
    Types.StructType row = root.toType().asStructType();
    Set<Integer> keyIds =
        key.stream().map(each -> row.field(each.name).fieldId()).collect(Collectors.toSet());
    try {
      return new Schema(row.fields(), keyIds);
    } catch (ValidationException sameFullName) {
      throw new BadRecordException(
          "A name with a dot in it is also the path of a nested field, which Iceberg does not"
              + " allow. Take the nested value as text with `columns: {NAME: string}`.");
    }
  }

  /** Ends the draft. Null when neither the columns nor the history change. */
  @Nullable SchemaChange toAlter(String history, boolean historyChanged) {
    List<Consumer<UpdateSchema>> edits = new ArrayList<>();
    editChildren(root, edits);
    if (!edits.isEmpty()) {
      steps.add(update -> edits.forEach(edit -> edit.accept(update)));
    }
    if (!key.equals(storedKey)) {
      List<String> names = key.stream().map(each -> each.name).toList();
      steps.add(update -> names.forEach(update.allowIncompatibleChanges()::requireColumn));
      steps.add(update -> update.setIdentifierFields(names));
      description.add("make " + String.join(", ", names) + " the key");
    }
    root.children.forEach(this::backfill);
    if (steps.isEmpty() && backfills.isEmpty() && !historyChanged) {
      return null;
    }
    String summary = description.isEmpty() ? "note a new shape" : String.join("; ", description);
    return new SchemaChange.Alter(List.copyOf(steps), List.copyOf(backfills), history, summary);
  }

  private void editChildren(Column parent, List<Consumer<UpdateSchema>> edits) {
    String previous = null;
    for (Column child : parent.children) {
      String name = child.fullName();
      if (child.stored == null || isReplaced(child)) {
        add(child, previous, edits);
      } else {
        PrimitiveType primitive = child.primitive();
        if (primitive != null && !primitive.equals(child.stored.type())) {
          edits.add(update -> update.updateColumn(name, primitive));
          description.add("widen " + name + " to " + primitive);
        }
        if (child.optional && child.stored.isRequired()) {
          edits.add(update -> update.makeColumnOptional(name));
          description.add("make " + name + " optional");
        }
        editChildren(child, edits);
      }
      previous = name;
    }
  }

  private void add(Column column, @Nullable String previous, List<Consumer<UpdateSchema>> edits) {
    Column struct = requireNonNull(column.parent);
    String parent = struct == root ? null : struct.fullName();
    String name = column.fullName();
    Type type = column.toType();
    String doc = column.stored == null ? null : column.stored.doc();
    if (column.stored != null) {
      if (storedKey.contains(column)) {
        throw new IcefoldException(
            ("Key column %s would have to change from %s to %s, which Iceberg cannot do in place."
                    + " Route this topic to a new table, with %s.")
                .formatted(
                    ConfigLines.quoted(name),
                    column.stored.type(),
                    type,
                    ConfigLines.column(name, type)));
      }
      edits.add(update -> update.deleteColumn(name));
    }
    edits.add(update -> update.addColumn(parent, column.name, type, doc));
    edits.add(
        previous == null
            ? update -> update.moveFirst(name)
            : update -> update.moveAfter(name, previous));
    description.add(
        (column.stored == null ? "add " : "convert ") + name + " as " + column.typeName());
  }

  /** Iceberg changes few types in place. For the rest the column is deleted and added again. */
  private static boolean isReplaced(Column column) {
    boolean topLevel = requireNonNull(column.parent).parent == null;
    return isRetyped(column) || (topLevel && column.all().anyMatch(TableDraft::convertsValues));
  }

  private static boolean isRetyped(Column column) {
    if (column.stored == null) {
      return false;
    }
    Type stored = column.stored.type();
    PrimitiveType primitive = column.primitive();
    if (primitive == null) {
      return stored.typeId() != column.kind();
    }
    return !primitive.equals(stored)
        && (column.isMapKey() || !TypeUtil.isPromotionAllowed(stored, primitive));
  }

  private static boolean convertsValues(Column column) {
    return isRetyped(column)
        && !(column.heldOnlyNulls() && requireNonNull(column.parent).kind() == TypeID.STRUCT);
  }

  private void backfill(Column column) {
    if (column.all().anyMatch(each -> each.fillsStoredRows || convertsValues(each))) {
      String source = column.stored == null ? null : column.id;
      backfills.add(new Backfill(column.name, source, conversion(column)));
      description.add("rewrite the stored values of " + column.name);
    }
  }

  private static Conversion conversion(Column column) {
    Object fill =
        column.fillsStoredRows && column.fill != null ? column.fill.as(column.toType()) : null;
    if (column.stored == null || column.heldOnlyNulls()) {
      return stored -> fill;
    }
    Function<Object, Object> convert = conversionOfValues(column, column.stored.type());
    return stored -> stored == null ? fill : convert.apply(stored);
  }

  private static Function<Object, Object> conversionOfValues(Column column, Type from) {
    List<Conversion> parts = column.children.stream().map(TableDraft::conversion).toList();
    return switch (column.kind()) {
      case STRUCT -> stored -> convertStruct(stored, from, parts);
      case LIST -> stored -> ((List<?>) stored).stream().map(parts.get(0)::apply).toList();
      case MAP -> stored -> convertMap((Map<?, ?>) stored, parts.get(0), parts.get(1));
      default -> cast(column.path(), from, column.toType());
    };
  }

  /** New nested fields come last, so stored ones keep their positions. */
  private static Struct convertStruct(Object stored, Type from, List<Conversion> fields) {
    int storedFields = from.isStructType() ? from.asStructType().fields().size() : 0;
    Struct struct = new Struct(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      Object field = i < storedFields ? ((StructLike) stored).get(i, Object.class) : null;
      struct.set(i, fields.get(i).apply(field));
    }
    return struct;
  }

  private static Object convertMap(Map<?, ?> stored, Conversion keys, Conversion values) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    stored.forEach((key, value) -> map.put(keys.apply(key), values.apply(value)));
    return map;
  }

  private static Function<Object, Object> cast(String path, Type from, Type to) {
    return stored -> {
      Object converted = Casts.cast(stored, from, to);
      if (converted == null) {
        throw new IcefoldException(
            "Column %s cannot change from %s to %s, because a stored value does not fit. Set %s."
                .formatted(ConfigLines.quoted(path), from, to, ConfigLines.column(path, "string")));
      }
      return converted;
    };
  }
}
