package io.icefold.e2e.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Holds a table against the rows that were selected from its source. */
final class SourceRows {
  private final RecordedTable recorded;
  private final Schema schema;
  private final List<String> columns = new ArrayList<>();

  SourceRows(RecordedTable recorded, Schema schema) {
    this.recorded = recorded;
    this.schema = schema;
    recorded.description().get("columns").fieldNames().forEachRemaining(columns::add);
  }

  void assertEqualTo(List<Map<String, Object>> rows) {
    assertThat(schema.asStruct().fields()).extracting(NestedField::name).containsAll(columns);
    assertThat(schema.identifierFieldNames()).containsExactlyInAnyOrderElementsOf(recorded.key());
    columns.removeIf(this::isExcused);
    for (String column : columns) {
      assertThat(spell(typeOf(column)))
          .as("type of %s", column)
          .isEqualTo(recorded.description().get("columns").get(column).asText());
    }
    List<Map<String, Object>> actual = new ArrayList<>();
    List<Map<String, Object>> expected = new ArrayList<>();
    rows.forEach(row -> actual.add(comparable(row::get)));
    if (recorded.key().isEmpty()) {
      rows.forEach(row -> actual.get(rows.indexOf(row)).put("_op", row.get("_op")));
      expected.addAll(changes());
    } else {
      recorded.expectedRows().forEach(row -> expected.add(valuesOf(row)));
    }
    assertThat(actual).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** A table without a key has one row for each change. */
  private List<Map<String, Object>> changes() {
    List<Map<String, Object>> changes = new ArrayList<>();
    for (JsonNode event : recorded.events()) {
      if (event.hasNonNull("value")) {
        JsonNode change = RecordedTable.parse(event.get("value").asText()).get("payload");
        String op = change.get("op").asText();
        Map<String, Object> row = valuesOf(change.get(op.equals("d") ? "before" : "after"));
        row.put("_op", op);
        changes.add(row);
      }
    }
    return changes;
  }

  private boolean isExcused(String column) {
    String caveat = recorded.description().path("caveats").path(column).asText();
    return caveat.startsWith("lost:")
        || caveat.startsWith("unrepresentable:")
        || caveat.contains("only the schema-change topic");
  }

  private Map<String, Object> valuesOf(JsonNode row) {
    return comparable(column -> value(typeOf(column), row.get(column)));
  }

  private Map<String, Object> comparable(Function<String, Object> values) {
    List<String> json =
        recorded.description().path("compare_as_json").valueStream().map(JsonNode::asText).toList();
    Map<String, Object> row = new LinkedHashMap<>();
    for (String column : columns) {
      Object value = values.apply(column);
      row.put(
          column,
          value instanceof String text && json.contains(column)
              ? RecordedTable.parse(text)
              : value);
    }
    return row;
  }

  private Type typeOf(String column) {
    return schema.asStruct().fieldType(column);
  }

  /** The value as Iceberg's generic reader gives it. */
  private static Object value(Type type, JsonNode json) {
    if (json.isNull()) {
      return null;
    }
    String text = json.asText();
    return switch (type.typeId()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case UUID -> UUID.fromString(text);
      case BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP ->
          text.endsWith("+00:00") ? OffsetDateTime.parse(text) : LocalDateTime.parse(text);
      case LIST ->
          json.valueStream().map(each -> value(type.asListType().elementType(), each)).toList();
      case STRUCT -> {
        GenericRecord struct = GenericRecord.create(type.asStructType());
        for (NestedField field : type.asStructType().fields()) {
          struct.setField(field.name(), value(field.type(), json.get(field.name())));
        }
        yield struct;
      }
      default -> text;
    };
  }

  private static String spell(Type type) {
    return type.toString().replaceAll("\\d+: |optional | ", "");
  }
}
