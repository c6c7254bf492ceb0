package io.icefold.ingest.decode;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.columns.RowBuffer;
import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.SchemaChange.Backfill;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.Change;
import io.icefold.writer.LogRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/** Does the writer's part in memory. Iceberg itself applies the schema changes. */
final class DecodedTable {
  final Rules rules = new Rules();
  final Change change = new Change();
  SchemaRegistry registry;
  int alterations;

  /** Values by field id, as in a data file; by key, or by arrival in an append table. */
  private final Map<Object, Map<Integer, Object>> stored = new LinkedHashMap<>();

  private Table table;
  private String history = "";
  private DebeziumDecoder decoder;
  private SourceRules decoderRules;

  void create(Schema schema) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    table =
        catalog
            .buildTable(TableIdentifier.of("db", "t"), schema)
            .withProperty("format-version", "3")
            .create();
  }

  /** Forgets all that the table does not hold. */
  void restart() {
    decoderRules = rules.build();
    decoder = new DebeziumDecoder(decoderRules, registry);
    if (table != null) {
      decoder.bind(definition());
    }
  }

  TableSchema definition() {
    return new TableSchema(table.schema(), history);
  }

  List<String> advice() {
    return decoder.advice();
  }

  DecodedTable feed(LogRecord... records) {
    if (!rules.build().equals(decoderRules)) {
      restart();
    }
    for (LogRecord record : records) {
      RowBuffer rows = newRows();
      for (int attempt = 0; !decoder.decode(record, rows, change); attempt++) {
        assertThat(attempt).as("preparations of one record").isLessThan(3);
        apply(decoder.prepare(record));
        rows = newRows();
      }
      if (table != null && change.op != Change.Op.NONE && change.op != Change.Op.TRUNCATE) {
        store(rows);
      }
    }
    return this;
  }

  private RowBuffer newRows() {
    return new RowBuffer(table == null ? new Schema() : table.schema());
  }

  private void apply(SchemaChange needed) {
    if (needed instanceof SchemaChange.Create create) {
      create(create.schema());
    } else if (needed instanceof SchemaChange.Alter alter) {
      alterations++;
      Types.StructType before = table.schema().asStruct();
      for (Consumer<UpdateSchema> step : alter.steps()) {
        UpdateSchema update = table.updateSchema();
        step.accept(update);
        update.commit();
      }
      for (Backfill backfill : alter.backfills()) {
        NestedField target = table.schema().asStruct().field(backfill.column());
        for (Map<Integer, Object> row : stored.values()) {
          Object old =
              backfill.source() == null ? null : row.get(before.field(backfill.source()).fieldId());
          RowBuffer typeCheck = new RowBuffer(new Schema(target));
          typeCheck.begin();
          typeCheck.put(0, backfill.conversion().apply(old));
          row.put(target.fieldId(), typeCheck.get(0, 0));
        }
      }
    }
    if (needed != null) {
      history = needed.history();
      decoder.bind(definition());
    }
  }

  private void store(RowBuffer rows) {
    Schema schema = table.schema();
    Map<Integer, Object> row = new HashMap<>();
    List<Object> key = new ArrayList<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      NestedField column = schema.columns().get(i);
      if (rows.gap(0, i) == null) {
        row.put(column.fieldId(), rows.get(0, i));
      }
      if (schema.identifierFieldIds().contains(column.fieldId())) {
        key.add(show(column.type(), rows.get(0, i)));
      }
    }
    if (key.isEmpty()) {
      stored.put(stored.size(), row);
    } else if (change.op == Change.Op.DELETE || change.op == Change.Op.TOMBSTONE) {
      stored.remove(key);
    } else {
      assertThat(change.hasGaps).isEqualTo(row.size() < schema.columns().size());
      stored.computeIfAbsent(key, each -> new HashMap<>()).putAll(row);
    }
  }

  /** Such as {@code id:int,name:string}. */
  String columns() {
    return table
        .schema()
        .asStruct()
        .toString()
        .replaceAll("^struct<|>$|\\d+: |optional |required | ", "");
  }

  /** Each row's values of these columns, with spaces between them. */
  List<String> rows(String... names) {
    Types.StructType type = table.schema().asStruct();
    return stored.values().stream()
        .map(
            row ->
                Arrays.stream(names)
                    .map(type::field)
                    .map(column -> show(column.type(), row.get(column.fieldId())))
                    .collect(Collectors.joining(" ")))
        .sorted()
        .toList();
  }

  static String show(Type type, Object value) {
    if (value instanceof StructLike struct) {
      List<NestedField> fields = type.asStructType().fields();
      return IntStream.range(0, fields.size())
          .mapToObj(
              i ->
                  show(
                      fields.get(i).type(), i < struct.size() ? struct.get(i, Object.class) : null))
          .collect(Collectors.joining(",", "(", ")"));
    }
    if (value instanceof List<?> list) {
      return list.stream()
          .map(each -> show(type.asListType().elementType(), each))
          .collect(Collectors.joining(",", "[", "]"));
    }
    if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return String.valueOf(value);
  }
}
