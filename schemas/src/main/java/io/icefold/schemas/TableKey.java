package io.icefold.schemas;

import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.SourceRules.Mode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decides whether a table is an upsert or an append table, and gives it the columns for that. */
final class TableKey {
  private final SourceRules rules;
  private final TableDraft draft;
  private final List<String> wanted;
  private final boolean append;

  TableKey(SourceRules rules, TableDraft draft, List<String> kafkaKey) {
    this.rules = rules;
    this.draft = draft;
    this.wanted = rules.key().isEmpty() ? kafkaKey : rules.key();
    boolean keyed = !draft.key.isEmpty();
    boolean logged =
        !keyed && SchemaPlanner.METADATA.stream().allMatch(f -> draft.root.named(f.name()) != null);
    if ((keyed && rules.mode() == Mode.APPEND) || (logged && rules.mode() == Mode.UPSERT)) {
      throw new IcefoldException(
          "The table holds one row per %s. Set `mode: %s`, or route this topic to a new table."
              .formatted(keyed ? "key" : "change", keyed ? "upsert" : "append"));
    }
    if (draft.key.stream().anyMatch(column -> column.parent != draft.root)) {
      throw new IcefoldException(
          "The table has an identifier field inside a struct, and a key must be made of top-level"
              + " columns. Route this topic to a new table.");
    }
    if (!keyed && wanted.isEmpty() && rules.mode() == Mode.UPSERT) {
      throw new IcefoldException(
          "`mode: upsert` needs a key, and the Kafka key has no named fields. Name the key's"
              + " columns with `key: [NAME]`, or set `mode: append`.");
    }
    this.append = !keyed && (logged || wanted.isEmpty() || rules.mode() == Mode.APPEND);
  }

  boolean isAppend() {
    return append;
  }

  /** Every name under which a key column may appear. */
  List<String> names() {
    return append ? List.of() : Stream.concat(wanted.stream(), namesOf(draft.key)).toList();
  }

  static Stream<String> namesOf(List<Column> columns) {
    return columns.stream()
        .flatMap(column -> Stream.concat(Stream.of(column.name), column.aliases.stream()));
  }

  /** Call once the draft has the record's columns. */
  void settle(Set<String> sourceNames) {
    if (append) {
      addMetadata(sourceNames);
      return;
    }
    Selection selection = new Selection(rules, names());
    for (String name : names()) {
      if (!selection.keeps(name)) {
        throw new IcefoldException(
            ("Column %s is part of the key, so it cannot be left out. Remove it from"
                    + " `exclude-columns`, name another `key`, or set `mode: append`.")
                .formatted(ConfigLines.quoted(name)));
      }
    }
    if (draft.key.isEmpty()) {
      wanted.stream().map(this::require).distinct().forEach(draft.key::add);
    } else if (!wanted.isEmpty()) {
      requireSameKey();
    }
  }

  private Column require(String name) {
    Column column = find(rules, draft.root, name, any -> true);
    if (column == null || (column.stored == null && column.undecided != null)) {
      throw new BadRecordException(
          ("The record has no value for key column %s. Name the row's key with `key: [NAME]`, or"
                  + " set `format: flat` if only the Kafka key has it.")
              .formatted(ConfigLines.quoted(name)));
    }
    Type type = column.primitive();
    if (type == null || Casts.isReal(type)) {
      throw new IcefoldException(
          "Key column %s is a %s, which Iceberg does not allow in a key. Set %s."
              .formatted(
                  ConfigLines.quoted(name), column.typeName(), ConfigLines.column(name, "string")));
    }
    column.optional = false;
    return column;
  }

  private void requireSameKey() {
    Set<@Nullable Column> found = new HashSet<>();
    wanted.forEach(name -> found.add(find(rules, draft.root, name, draft.key::contains)));
    if (wanted.size() != draft.key.size() || !found.equals(new HashSet<>(draft.key))) {
      List<String> stored = draft.key.stream().map(column -> column.name).toList();
      throw new IcefoldException(
          ("The table's key is %s, but %s has %s. Set %s if that still identifies a row, or route"
                  + " this topic to a new table.")
              .formatted(
                  ConfigLines.names(stored),
                  rules.key().isEmpty() ? "the Kafka key" : "`key`",
                  ConfigLines.names(wanted),
                  ConfigLines.list("key", stored)));
    }
  }

  /** A key may show a configured rename before any row has. */
  static @Nullable Column find(
      SourceRules rules, Column root, String name, Predicate<Column> eligible) {
    Column column = root.find(name, eligible);
    for (Map.Entry<String, String> rename : rules.renamed().entrySet()) {
      if (column == null && rename.getValue().equals(name)) {
        column = root.find(rename.getKey(), eligible);
      } else if (column == null && rename.getKey().equals(name)) {
        column = root.find(rename.getValue(), eligible);
      }
    }
    return column;
  }

  private void addMetadata(Set<String> sourceNames) {
    Selection selection = new Selection(rules, List.of());
    Column root = draft.root;
    for (NestedField field : SchemaPlanner.METADATA) {
      String name = field.name();
      Column column = root.named(name);
      if (sourceNames.contains(name) && selection.keeps(name)) {
        throw new IcefoldException(
            "The source has a column %s, and an append table needs that name. Set %s."
                .formatted(
                    ConfigLines.quoted(name), ConfigLines.list("exclude-columns", List.of(name))));
      }
      if (column == null) {
        root.add(name).become(field.type());
      } else if (!field.type().equals(column.primitive())) {
        throw new IcefoldException(
            "An append table needs %s to be a %s, not a %s. Route this topic to a new table."
                .formatted(ConfigLines.quoted(name), field.type(), column.typeName()));
      }
    }
    // A delete may carry no more than the key.
    root.children.forEach(column -> Evolution.allowNull(draft, column));
    List<Column> added =
        root.children.stream()
            .filter(column -> column.stored == null && !SchemaPlanner.isMetadata(column))
            .toList();
    root.children.removeAll(added);
    root.children.addAll(root.children.indexOf(root.named(TableSchema.OP)), added);
  }
}
