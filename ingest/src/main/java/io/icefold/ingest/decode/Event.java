package io.icefold.ingest.decode;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.Limits;
import io.icefold.schemas.Sighting.Style;
import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceRules.Format;
import io.icefold.schemas.SourceType;
import io.icefold.schemas.SourceType.Kind;
import io.icefold.writer.Change;
import io.icefold.writer.Change.Op;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A parsed value, taken apart as an envelope or as a flat row. */
final class Event {
  private static final List<String> ROWS = List.of("before", "after");

  final Message message;
  final Style style;

  /** A flattened record is both of its rows, with its added fields. */
  final @Nullable Map<String, @Nullable Object> before;

  final @Nullable Map<String, @Nullable Object> after;

  private final Map<String, @Nullable Object> top;
  private final Map<String, @Nullable Object> source = new HashMap<>();

  private Event(Message message, Map<String, @Nullable Object> top, boolean enveloped) {
    this.message = message;
    this.top = top;
    if (enveloped) {
      style = Style.ENVELOPE;
      before = object("before");
      after = object("after");
      source.putAll(Objects.requireNonNullElse(object("source"), Map.of()));
    } else {
      style = top.containsKey("__deleted") ? Style.MARKED : Style.BARE;
      before = top;
      after = top;
      top.keySet().stream()
          .filter(Fact::isAdded)
          .forEach(name -> source.put(name.replaceFirst("__(source_)?", ""), top.get(name)));
    }
    JsonTrees.checkNesting(after, Limits.NESTING + 1);
    JsonTrees.checkNesting(before, Limits.NESTING + 1);
  }

  /** Null for a record that is no change: a heartbeat, a transaction marker or DDL. */
  static @Nullable Event of(Message message, Format format) {
    Map<String, @Nullable Object> top = Message.fields(message.payload());
    if (top == null
        || (!message.shape().isUntyped() && message.shape().type.kind() != Kind.STRUCT)) {
      throw JsonTrees.malformed("is not an object with fields");
    }
    boolean enveloped = format != Format.FLAT && isEnvelope(message.shape(), top);
    if (!enveloped && isNotice(top)) {
      return null;
    }
    if (!enveloped && format == Format.DEBEZIUM) {
      throw notEnvelope();
    }
    return new Event(message, top, enveloped);
  }

  static BadRecordException notEnvelope() {
    return new BadRecordException(
        "The record is not a Debezium envelope with op, before and after, as this topic's are. If"
            + " the topic now holds the rows themselves, set `format: flat`.");
  }

  /** A table may have columns named op, before and after, but not with rows in them. */
  private static boolean isEnvelope(Shape shape, Map<String, @Nullable Object> top) {
    if (top.get("source") instanceof Map<?, ?> origin && origin.containsKey("connector")) {
      return top.containsKey("op") || ROWS.stream().anyMatch(top::containsKey);
    }
    if (!top.containsKey("op")) {
      return false;
    }
    if (!shape.isUntyped()) {
      return rowTypeOf(shape.type) != null;
    }
    return ROWS.stream().anyMatch(name -> top.get(name) instanceof Map)
        || (ROWS.stream().allMatch(name -> top.get(name) == null)
            && (ROWS.stream().allMatch(top::containsKey)
                || ("t".equals(top.get("op")) && top.get("source") instanceof Map)));
  }

  private static boolean isNotice(Map<String, @Nullable Object> top) {
    return top.keySet().equals(Set.of("ts_ms"))
        || (top.containsKey("ddl") && top.get("source") instanceof Map)
        || top.keySet().containsAll(List.of("status", "id", "event_count", "data_collections"));
  }

  /** Whether some object with only such fields could be taken for anything but a row. */
  static boolean mayBeMoreThanRow(Predicate<String> has) {
    boolean hasRow = ROWS.stream().anyMatch(has);
    return (has.test("schema") && has.test("payload"))
        || has.test("data_collections")
        || (has.test("op") && hasRow)
        || (has.test("source") && (hasRow || has.test("op") || has.test("ddl")));
  }

  private @Nullable Map<String, @Nullable Object> object(String name) {
    Object value = top.get(name);
    if (value != null && !(value instanceof Map)) {
      throw JsonTrees.malformed(
          "has a `%s` that is not an object; MongoDB's events need ExtractNewDocumentState"
              .formatted(name));
    }
    return Message.fields(value);
  }

  private static @Nullable SourceType rowTypeOf(SourceType envelope) {
    return Stream.of("after", "before")
        .map(envelope::field)
        .filter(field -> field != null && field.type().kind() == Kind.STRUCT)
        .map(SourceField::type)
        .findFirst()
        .orElse(null);
  }

  boolean isEnveloped() {
    return style == Style.ENVELOPE;
  }

  /** Gathers the facts, and says what kind of change this is. */
  void describe(OpenRow row, Change change) {
    row.facts.clear();
    if (isEnveloped()) {
      gather(top, Fact::inEnvelope, row);
      gather(source, Fact::inSource, row);
      if (row.facts.op == null) {
        throw Facts.unknownOperation();
      }
    } else {
      gather(top, name -> Fact.isAdded(name) ? Fact.inFlattened(name) : null, row);
    }
    row.facts.describe(change, isEnveloped());
    if (after == null
        && (change.op == Op.READ || change.op == Op.CREATE || change.op == Op.UPDATE)) {
      throw JsonTrees.malformed("creates or updates a row, and its `after` is null");
    }
  }

  private static void gather(
      Map<String, @Nullable Object> fields, Function<String, @Nullable Fact> facts, OpenRow row) {
    fields.forEach(
        (name, value) -> {
          Fact fact = facts.apply(name);
          if (fact != null) {
            fact.sink.accept(value, row);
          }
        });
  }

  /** The type of the source's columns. */
  SourceType rowType() {
    SourceType type = message.shape().type;
    if (message.shape().isUntyped()) {
      return type;
    }
    SourceType row = isEnveloped() ? rowTypeOf(type) : type;
    if (row == null) {
      throw JsonTrees.malformed("has a schema that does not describe its rows");
    }
    return row.withFields(row.fields().stream().filter(field -> isColumn(field.name())).toList());
  }

  /** A copy of the source's columns in the row that the change is about. */
  Map<String, @Nullable Object> columns(Op op) {
    Map<String, @Nullable Object> row = op == Op.DELETE ? before : after;
    Map<String, @Nullable Object> columns = new LinkedHashMap<>(row == null ? Map.of() : row);
    columns.keySet().removeIf(name -> !isColumn(name));
    return columns;
  }

  private boolean isColumn(String name) {
    return isEnveloped() || !Fact.isAdded(name);
  }

  /** Empty when the record does not say. */
  String connector() {
    return source.get("connector") instanceof String name ? name : "";
  }

  String origin() {
    return Stream.of("name", "db", "schema", "table")
        .map(name -> source.get(name) instanceof String text ? text : "")
        .collect(Collectors.joining("."));
  }
}
