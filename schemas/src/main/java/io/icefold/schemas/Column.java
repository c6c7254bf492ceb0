package io.icefold.schemas;

import io.icefold.schemas.History.Constant;
import io.icefold.schemas.History.Note;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A column or a nested field while a change is worked out: what is stored, and what it becomes. */
final class Column {
  /** Stays the same through renames. For a stored column it is the stored name. */
  final String id;

  final @Nullable Column parent;
  final @Nullable NestedField stored;
  final List<Column> children = new ArrayList<>();
  final Set<String> aliases = new LinkedHashSet<>();

  String name;
  boolean optional;
  @Nullable Undecided undecided;
  @Nullable Constant fill;

  /** Whether the rows that are stored now get {@link #fill}. */
  boolean fillsStoredRows;

  private final @Nullable Undecided storedUndecided;

  /** Of a nested type only the kind counts; {@link #children} has the rest. */
  private Type type;

  private Column(
      @Nullable Column parent,
      String id,
      String name,
      @Nullable NestedField stored,
      @Nullable Note note) {
    this.parent = parent;
    this.id = id;
    this.name = name;
    this.stored = stored;
    this.type = stored == null ? Types.StringType.get() : stored.type();
    this.optional = stored == null || stored.isOptional();
    this.storedUndecided = note == null || !isText() ? null : note.undecided();
    this.undecided = storedUndecided;
    if (note != null) {
      aliases.addAll(note.aliases());
      fill = note.fill();
    }
    if (type.isNestedType()) {
      Map<String, Note> notes = new HashMap<>();
      if (note != null) {
        note.fields().forEach(each -> notes.put(each.column(), each));
      }
      for (NestedField field : type.asNestedType().fields()) {
        children.add(new Column(this, field.name(), field.name(), field, notes.get(field.name())));
      }
    }
  }

  static Column root(Types.StructType row, List<Note> notes) {
    return new Column(
        null, "", "", NestedField.required(0, "", row), new Note("", List.of(), null, null, notes));
  }

  /** Adds an optional field whose type is undecided. */
  Column add(String childName) {
    if (children.size() >= Limits.COLUMNS) {
      throw Limits.tooManyColumns();
    }
    Column child = new Column(this, "\0" + children.size(), childName, null, null);
    child.undecided = Undecided.NULLS;
    children.add(child);
    return child;
  }

  void become(Type newType) {
    type = newType;
    undecided = null;
    children.clear();
    if (newType.isNestedType()) {
      for (NestedField field : newType.asNestedType().fields()) {
        Column child = add(field.name());
        child.become(field.type());
        child.optional = !child.isMapKey();
      }
    }
  }

  /** Becomes a struct without fields, or a list or map whose parts are undecided. */
  void becomeEmpty(TypeID kind) {
    Type text = Types.StringType.get();
    become(
        switch (kind) {
          case LIST -> Types.ListType.ofOptional(0, text);
          case MAP -> Types.MapType.ofOptional(0, 1, text, text);
          default -> Types.StructType.of();
        });
    children.forEach(part -> part.undecided = Undecided.NULLS);
  }

  TypeID kind() {
    return type.typeId();
  }

  boolean isText() {
    return kind() == TypeID.STRING;
  }

  boolean isMapKey() {
    return parent != null && parent.kind() == TypeID.MAP && name.equals("key");
  }

  /** Null for a nested type. */
  Type.@Nullable PrimitiveType primitive() {
    return type.isPrimitiveType() ? type.asPrimitiveType() : null;
  }

  String typeName() {
    return type.isNestedType() ? kind().name().toLowerCase(Locale.ROOT) : type.toString();
  }

  boolean heldOnlyNulls() {
    return storedUndecided == Undecided.NULLS;
  }

  /** The name that the configuration knows it by. */
  String path() {
    if (parent == null) {
      return "";
    }
    return parent.kind() == TypeID.STRUCT ? Selection.path(parent.path(), name) : parent.path();
  }

  /** The name that Iceberg knows it by. */
  String fullName() {
    return parent == null ? "" : Selection.path(parent.fullName(), name);
  }

  @Nullable Column byId(@Nullable String childId) {
    return first(child -> child.id.equals(childId));
  }

  @Nullable Column named(String childName) {
    return first(child -> child.name.equals(childName));
  }

  /** Among the eligible children: the exact name, else an alias, else another letter case. */
  @Nullable Column find(String sourceName, Predicate<Column> eligible) {
    Column found = first(child -> child.name.equals(sourceName) && eligible.test(child));
    if (found == null) {
      found = first(child -> child.aliases.contains(sourceName) && eligible.test(child));
    }
    return found != null
        ? found
        : first(child -> child.name.equalsIgnoreCase(sourceName) && eligible.test(child));
  }

  private @Nullable Column first(Predicate<Column> test) {
    for (Column child : children) {
      if (test.test(child)) {
        return child;
      }
    }
    return null;
  }

  void answerTo(String sourceName) {
    if (!sourceName.equals(name)) {
      aliases.add(sourceName);
    }
  }

  NestedField toField(IntSupplier ids) {
    int fieldId = ids.getAsInt();
    List<NestedField> parts = children.stream().map(child -> child.toField(ids)).toList();
    Type built =
        switch (kind()) {
          case STRUCT -> Types.StructType.of(parts);
          case LIST -> list(parts.get(0));
          case MAP -> map(parts.get(0), parts.get(1));
          default -> type;
        };
    return optional
        ? NestedField.optional(fieldId, name, built)
        : NestedField.required(fieldId, name, built);
  }

  private static Type list(NestedField element) {
    return element.isOptional()
        ? Types.ListType.ofOptional(element.fieldId(), element.type())
        : Types.ListType.ofRequired(element.fieldId(), element.type());
  }

  private static Type map(NestedField key, NestedField value) {
    return value.isOptional()
        ? Types.MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type())
        : Types.MapType.ofRequired(key.fieldId(), value.fieldId(), key.type(), value.type());
  }

  Type toType() {
    return toField(new AtomicInteger()::incrementAndGet).type();
  }

  /** The notes of the children that have something to note. */
  List<Note> notes() {
    List<Note> notes = new ArrayList<>();
    for (Column child : children) {
      List<Note> inner = child.notes();
      if (!child.aliases.isEmpty()
          || child.undecided != null
          || child.fill != null
          || !inner.isEmpty()) {
        notes.add(
            new Note(child.name, List.copyOf(child.aliases), child.undecided, child.fill, inner));
      }
    }
    return notes;
  }

  /** This column and everything inside it. */
  Stream<Column> all() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(Column::all));
  }
}
