package io.icefold.writer.sim;

import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** The source table's columns, after some changes to them. */
record Shape(KeyKind key, boolean append, List<Step> steps) {
  enum KeyKind {
    INT,
    LONG,
    STRING,
    UUID,
    COMPOSITE
  }

  enum Step {
    ADD_NOTE,
    ADD_REGION_WITH_DEFAULT,
    WIDEN_KEY,
    WIDEN_AMOUNT,
    AMOUNT_TO_TEXT
  }

  private static final long SCATTER = 0x9e3779b97f4a7c15L;

  static Shape keyedBy(KeyKind key) {
    return new Shape(key, false, List.of());
  }

  Shape after(Step step) {
    return new Shape(key, append, Stream.concat(steps.stream(), Stream.of(step)).toList());
  }

  /** The shape of a table with this history. */
  Shape at(String history) {
    return new Shape(
        key,
        append,
        history.isEmpty() ? List.of() : Stream.of(history.split(",")).map(Step::valueOf).toList());
  }

  boolean allows(Step step) {
    return !has(step)
        && switch (step) {
          case WIDEN_KEY -> key == KeyKind.INT;
          case WIDEN_AMOUNT -> !has(Step.AMOUNT_TO_TEXT);
          default -> true;
        };
  }

  boolean has(Step step) {
    return steps.contains(step);
  }

  private String history() {
    return steps.stream().map(Step::name).collect(Collectors.joining(","));
  }

  Map<String, Object> keyValues(int number) {
    return switch (key) {
      case INT ->
          Map.of("id", has(Step.WIDEN_KEY) ? (Object) (number - 5L) : (Object) (number - 5));
      case LONG -> Map.of("id", (number - 5L) << 33);
      // Bounds keep 16 characters, and UTF-16 orders these two letters the other way round.
      case STRING ->
          Map.of(
              "id",
              List.of("", "sixteen-letters-and-", "\uff21", "\ud83d\ude00").get(number % 4)
                  + number);
      case UUID -> Map.of("id", new UUID(number * SCATTER, ~number * SCATTER * SCATTER));
      case COMPOSITE -> Map.of("tenant", "t" + number % 3, "id", (long) (number / 3));
    };
  }

  /** The row's values that are not null, by column. */
  Map<String, Object> values(Row row) {
    Map<String, Object> values = new TreeMap<>(keyValues(row.key()));
    values.put("status", row.status());
    values.put("body", row.body());
    if (has(Step.AMOUNT_TO_TEXT)) {
      values.put("amount", Integer.toString(row.amount()));
    } else {
      values.put(
          "amount", has(Step.WIDEN_AMOUNT) ? (Object) (long) row.amount() : (Object) row.amount());
    }
    if (row.note() != null) {
      values.put("note", row.note());
    }
    if (has(Step.ADD_REGION_WITH_DEFAULT)) {
      values.put("region", row.region());
    }
    return values;
  }

  SchemaChange.Create create() {
    Map<String, Object> sample = values(new Row(0, "", 0, "", has(Step.ADD_NOTE) ? "" : null, ""));
    List<NestedField> columns = new ArrayList<>();
    Set<Integer> identifiers = new HashSet<>();
    sample.forEach(
        (name, value) -> {
          int id = columns.size() + 1;
          if (!append && keyValues(0).containsKey(name)) {
            identifiers.add(id);
            columns.add(NestedField.required(id, name, typeOf(value)));
          } else {
            columns.add(NestedField.optional(id, name, typeOf(value)));
          }
        });
    if (append) {
      columns.add(NestedField.required(101, TableSchema.OP, Types.StringType.get()));
      columns.add(NestedField.optional(102, TableSchema.SOURCE_TS, Types.TimestampType.withZone()));
      columns.add(NestedField.required(103, TableSchema.KAFKA_PARTITION, Types.IntegerType.get()));
      columns.add(NestedField.required(104, TableSchema.KAFKA_OFFSET, Types.LongType.get()));
    }
    return new SchemaChange.Create(new Schema(columns, identifiers), history());
  }

  private static Type typeOf(Object value) {
    return Types.fromPrimitiveString(
        Map.of(Integer.class, "int", Long.class, "long", String.class, "string", UUID.class, "uuid")
            .get(value.getClass()));
  }

  SchemaChange.Alter alter(Step step) {
    Type text = Types.StringType.get();
    List<Consumer<UpdateSchema>> updates =
        switch (step) {
          case ADD_NOTE -> List.of(update -> update.addColumn("note", text));
          case ADD_REGION_WITH_DEFAULT -> List.of(update -> update.addColumn("region", text));
          case WIDEN_KEY -> List.of(update -> update.updateColumn("id", Types.LongType.get()));
          case WIDEN_AMOUNT ->
              List.of(update -> update.updateColumn("amount", Types.LongType.get()));
          case AMOUNT_TO_TEXT ->
              List.of(
                  update -> update.deleteColumn("amount"),
                  update -> update.addColumn("amount", text));
        };
    // An append table's deletes have no values, which a default must not give them.
    List<SchemaChange.Backfill> backfills =
        switch (step) {
          case ADD_REGION_WITH_DEFAULT ->
              List.of(
                  new SchemaChange.Backfill(
                      "region",
                      append ? "body" : null,
                      body -> append && body == null ? null : Row.DEFAULT_REGION));
          case AMOUNT_TO_TEXT ->
              List.of(
                  new SchemaChange.Backfill(
                      "amount", "amount", amount -> Objects.toString(amount, null)));
          default -> List.of();
        };
    return new SchemaChange.Alter(updates, backfills, after(step).history(), step.name());
  }
}
