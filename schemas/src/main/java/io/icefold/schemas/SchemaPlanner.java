package io.icefold.schemas;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.History.Era;
import io.icefold.schemas.History.Names;
import io.icefold.schemas.Sighting.Style;
import io.icefold.schemas.SourceType.Kind;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decides what a record means for its table's columns. It does no I/O and keeps no state. */
public final class SchemaPlanner {
  /** The columns that the writer fills in an append table. */
  static final List<NestedField> METADATA =
      List.of(
          NestedField.optional(1, TableSchema.OP, Types.StringType.get()),
          NestedField.optional(2, TableSchema.SOURCE_TS, Types.TimestampType.withZone()),
          NestedField.optional(3, TableSchema.KAFKA_PARTITION, Types.IntegerType.get()),
          NestedField.optional(4, TableSchema.KAFKA_OFFSET, Types.LongType.get()));

  private final SourceRules rules;
  private final ValueReader values;

  /** Reads a value as records spell it. */
  @FunctionalInterface
  public interface ValueReader {
    /** The internal value of {@link SourceType#natural}, or null when there is none. */
    @Nullable Object read(SourceType type, Object spelled);
  }

  /**
   * A decision.
   *
   * @param change null when the table is right as it is
   * @param outcome the table after the change, but for its field ids
   */
  public record Plan(@Nullable SchemaChange change, TableSchema outcome) {}

  public SchemaPlanner(SourceRules rules, ValueReader values) {
    this.rules = rules;
    this.values = values;
  }

  /**
   * Plans for a record that has a row.
   *
   * @param table null when it does not exist
   * @throws IcefoldException when the user must decide
   */
  public Plan plan(@Nullable TableSchema table, Sighting sighting) {
    History history = table == null ? History.NONE : History.parse(table.history());
    TableDraft draft = new TableDraft(table == null ? new Schema() : table.schema(), history);
    TableKey key = new TableKey(rules, draft, sighting.kafkaKey());
    Evolution evolution =
        new Evolution(rules, new Selection(rules, key.names()), draft, sighting, key.isAppend());
    boolean manySources =
        history.manySources()
            || history.eras().stream().anyMatch(era -> !era.origin().equals(sighting.origin()));
    List<Era> eras = history.eras();
    Names untyped = history.untyped();
    if (sighting.type().kind() == Kind.UNTYPED) {
      untyped = new UntypedEvolution(evolution).evolve(untyped);
    } else {
      History judged = new History(History.VERSION, null, eras, null, List.of(), manySources);
      eras = new TypedEvolution(evolution, judged, values).evolve();
    }
    if (draft.root.children.isEmpty()) {
      throw new BadRecordException(
          "The record has no field to make a column of. Check `include-columns`,"
              + " `exclude-columns` and what produces this topic.");
    }
    key.settle(sighting.row().keySet());
    List<Era> named =
        eras.stream()
            .map(e -> new Era(e.since(), e.origin(), TypedEvolution.named(e.members(), draft.root)))
            .toList();
    Style style = sighting.style();
    return conclude(
        table,
        draft,
        history,
        new History(History.VERSION, style, named, untyped, draft.root.notes(), manySources));
  }

  /** Plans for a tombstone, which shows the key and nothing of the row. */
  public Plan plan(TableSchema table, List<String> kafkaKey) {
    History history = History.parse(table.history());
    TableDraft draft = new TableDraft(table.schema(), history);
    new TableKey(rules, draft, kafkaKey).settle(Set.of());
    return conclude(table, draft, history, history);
  }

  private static Plan conclude(
      @Nullable TableSchema table, TableDraft draft, History before, History after) {
    boolean changed = !after.equals(before);
    String json = table == null || changed ? after.toJson() : table.history();
    Schema schema = draft.toSchema();
    SchemaChange change =
        table == null ? new SchemaChange.Create(schema, json) : draft.toAlter(json, changed);
    return new Plan(change, new TableSchema(schema, json));
  }

  static boolean isMetadata(Column column) {
    return column.parent != null
        && column.parent.parent == null
        && METADATA.stream().anyMatch(field -> field.name().equals(column.name));
  }
}
