package io.icefold.ingest.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One shape of a source table, spelled as Debezium and JsonConverter do. Its first column is its
 * key. A column is {@code name:type}, then {@code ?} if nullable, then {@code =default}. A type is
 * Connect's, {@code decimal(p,s)}, {@code type/LogicalName}, {@code [element]} or {@code
 * {a:type;b:type}}.
 */
record Source(String connector, String table, List<String> columns) {
  private static final Pattern COLUMN = Pattern.compile("([^:]+):(.+?)(\\?)?(?:=([^}]*))?");
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),(-?\\d+)\\)");
  private static final Pattern FIRST_FIELD = Pattern.compile("\\{[^,}]*");

  static Source postgres(String... columns) {
    return new Source("postgresql", "t", List.of(columns));
  }

  static Source mysql(String... columns) {
    return new Source("mysql", "t", List.of(columns));
  }

  Source shard(String name) {
    return new Source(connector, name, columns);
  }

  TestRecord insert(long position, String row) {
    return change(position, "c", "null", row);
  }

  TestRecord change(long position, String op, String before, String after) {
    String row = struct(columns);
    String schema =
        "{'type':'struct','fields':[{%s,'field':'before'},{%s,'field':'after'}]}"
            .formatted(row, row);
    String key = keyOf(after.equals("null") ? before : after);
    return record(
        position,
        wrap("{" + struct(columns.subList(0, 1)) + "}", key),
        wrap(schema, envelope(position, op, before, after)));
  }

  TestRecord withoutSchema(long position, String row) {
    return record(position, keyOf(row), envelope(position, "c", "null", row));
  }

  private static TestRecord record(long position, String key, String value) {
    return new TestRecord(0, position, TestRecord.json(key), TestRecord.json(value));
  }

  private String envelope(long position, String op, String before, String after) {
    String place =
        connector.equals("mysql")
            ? "'file':'binlog.000002','pos':" + position
            : "'sequence':'[\\'1\\',\\'" + position + "\\']'";
    return "{'before':%s,'after':%s,'source':{'connector':'%s','table':'%s','ts_ms':1000,%s},'op':'%s'}"
        .formatted(before, after, connector, table, place, op);
  }

  private static String keyOf(String row) {
    return FIRST_FIELD.matcher(row).results().findFirst().orElseThrow().group() + "}";
  }

  private static String wrap(String schema, String payload) {
    return "{'schema':" + schema + ",'payload':" + payload + "}";
  }

  private static String struct(List<String> fields) {
    return fields.stream()
        .map(Source::field)
        .collect(Collectors.joining(",", "'type':'struct','fields':[", "]"));
  }

  private static String field(String column) {
    Matcher parts = COLUMN.matcher(column);
    assertThat(parts.matches()).isTrue();
    return "{%s,'optional':%s,%s'field':'%s'}"
        .formatted(
            type(parts.group(2)),
            parts.group(3) != null,
            parts.group(4) == null ? "" : "'default':" + parts.group(4) + ",",
            parts.group(1));
  }

  private static String type(String type) {
    Matcher decimal = DECIMAL.matcher(type);
    String inside = type.substring(1, type.length() - 1);
    if (type.startsWith("{")) {
      return struct(List.of(inside.split(";")));
    }
    if (type.startsWith("[")) {
      return "'type':'array','items':{" + type(inside) + "}";
    }
    if (decimal.matches()) {
      return ("'type':'bytes','name':'org.apache.kafka.connect.data.Decimal',"
              + "'parameters':{'scale':'%s','connect.decimal.precision':'%s'}")
          .formatted(decimal.group(2), decimal.group(1));
    }
    String[] named = type.split("/");
    return "'type':'"
        + named[0]
        + (named.length == 1 ? "'" : "','name':'io.debezium." + named[1] + "'");
  }
}
