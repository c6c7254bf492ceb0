package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import io.icefold.schemas.History.Era;
import io.icefold.schemas.History.Member;
import io.icefold.schemas.Sighting.Style;
import io.icefold.schemas.SourceRules.ColumnOverride;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.types.Type.TypeID;
import org.jspecify.annotations.Nullable;

/** Maps records' fields to the columns of a table as it stands. */
public final class TableMapping {
  private final SourceRules rules;
  private final TableSchema table;
  private final History history;
  private final Column root;
  private final List<Column> key;
  private final Selection selection;

  public TableMapping(SourceRules rules, TableSchema table) {
    this.rules = rules;
    this.table = table;
    this.history = History.parse(table.history());
    TableDraft draft = new TableDraft(table.schema(), history);
    this.root = draft.root;
    this.key = draft.key;
    this.selection = new Selection(rules, TableKey.namesOf(key).toList());
  }

  public TableSchema table() {
    return table;
  }

  public Selection selection() {
    return selection;
  }

  /** How the topic's records have looked so far; null when none has been read. */
  public @Nullable Style style() {
    return history.style();
  }

  /** The positions of the key's columns. */
  public int[] keyColumns() {
    return key.stream().mapToInt(root.children::indexOf).toArray();
  }

  public Timeline timeline(SourceType row) {
    return new Timeline(history, row);
  }

  /** For a row with a schema that the planner has accepted. */
  public Binding bind(SourceType row, int era, boolean withFills) {
    List<Era> eras = history.eras();
    List<Member> known =
        eras.subList(0, withFills ? era + 1 : eras.size()).stream()
            .flatMap(each -> each.members().stream())
            .toList();
    return typed("", root, row, eras.get(era).members(), known);
  }

  /** For any row without a schema. A column has a binding for each name that it answers to. */
  public Binding bindUntyped() {
    return untyped("", root);
  }

  /**
   * For a Kafka key. An upsert table takes only its key columns from it.
   *
   * @param type a struct whose fields may be untyped
   */
  public Binding bindKey(SourceType type) {
    List<Binding> fields = new ArrayList<>();
    for (SourceField field : type.fields()) {
      Column column =
          TableKey.find(rules, root, field.name(), each -> key.isEmpty() || key.contains(each));
      if (column != null && column.primitive() != null && isStored(column, field.name())) {
        fields.add(binding(field.name(), column, field.type(), List.of(), Map.of()));
      }
    }
    return binding("", root, type, fields, Map.of());
  }

  private Binding typed(
      String name, Column column, SourceType source, List<Member> members, List<Member> known) {
    List<Binding> fields = new ArrayList<>();
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(i);
      Column child = column.byId(member.column());
      if (child != null) {
        List<Member> inner =
            member.fields().isEmpty()
                ? List.of()
                : known.stream()
                    .filter(each -> child.id.equals(each.column()))
                    .flatMap(each -> each.fields().stream())
                    .toList();
        fields.add(
            typed(member.name(), child, source.fields().get(i).type(), member.fields(), inner));
      }
    }
    Map<Integer, Object> fills = new TreeMap<>();
    for (Column child : column.children) {
      if (child.fill != null
          && selection.keeps(child.path())
          && known.stream().noneMatch(each -> child.id.equals(each.column()))) {
        Object fill = child.fill.as(child.toType());
        if (fill != null) {
          fills.put(column.children.indexOf(child), fill);
        }
      }
    }
    return binding(name, column, source, fields, fills);
  }

  private Binding untyped(String name, Column column) {
    List<Binding> fields = new ArrayList<>();
    for (Column child : column.children) {
      List<String> names = new ArrayList<>(List.of(child.name));
      child.aliases.stream().filter(alias -> column.named(alias) == null).forEach(names::add);
      names.stream()
          .filter(each -> column.kind() != TypeID.STRUCT || isStored(child, each))
          .forEach(each -> fields.add(untyped(each, child)));
    }
    return binding(name, column, SourceType.UNTYPED, fields, Map.of());
  }

  private boolean isStored(Column column, String name) {
    return selection.keeps(Selection.path(requireNonNull(column.parent).path(), name))
        && !(key.isEmpty() && SchemaPlanner.isMetadata(column));
  }

  private Binding binding(
      String name,
      Column column,
      SourceType source,
      List<Binding> fields,
      Map<Integer, Object> fills) {
    List<Column> siblings = column.parent == null ? List.of() : column.parent.children;
    ColumnOverride declared = selection.spelling(column);
    return new Binding(
        name,
        column.path(),
        source,
        siblings.indexOf(column),
        requireNonNull(column.stored),
        declared == null ? null : declared.from(),
        declared != null,
        column.undecided,
        fields,
        fills);
  }
}
