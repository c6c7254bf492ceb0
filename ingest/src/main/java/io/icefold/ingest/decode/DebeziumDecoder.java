package io.icefold.ingest.decode;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.RowBuffer;
import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.Binding;
import io.icefold.schemas.Limits;
import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.SchemaPlanner;
import io.icefold.schemas.Selection;
import io.icefold.schemas.Sighting;
import io.icefold.schemas.Sighting.Style;
import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceRules.Format;
import io.icefold.schemas.SourceType;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.Change;
import io.icefold.writer.Change.Op;
import io.icefold.writer.ChangeDecoder;
import io.icefold.writer.LogRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Decodes one topic: Debezium's envelopes, flattened rows or plain events, in JSON or Avro. */
public final class DebeziumDecoder implements ChangeDecoder {
  /** The key field with which Debezium's router tells the tables of one topic apart. */
  private static final String ROUTER_PREFIX = "__dbz__";

  private final SourceRules rules;
  private final MessageParser parser;
  private final SchemaPlanner planner;
  private final Advice advice;
  private final KeyEncoding keyEncoding;
  private final OpenRow row = new OpenRow(new Schema());
  private @Nullable TableDecoder bound;

  public DebeziumDecoder(SourceRules rules, @Nullable SchemaRegistry registry) {
    this.rules = rules;
    this.parser = new MessageParser(registry);
    this.planner = new SchemaPlanner(rules, DebeziumDecoder::readDefault);
    this.advice = new Advice(rules);
    this.keyEncoding = new KeyEncoding(registry != null);
  }

  @Override
  public int keyEncoding(LogRecord record) {
    return keyEncoding.of(record.key());
  }

  /** The settings that the records so far show to be lossy, each with its remedy. */
  public List<String> advice() {
    return advice.lines();
  }

  @Override
  public void bind(TableSchema table) {
    TableSchema known = bound == null ? null : bound.table.table();
    if (known == null
        || !known.history().equals(table.history())
        || !known.schema().sameSchema(table.schema())) {
      bound = new TableDecoder(rules, table, parser);
    }
  }

  @Override
  public boolean decode(LogRecord record, RowBuffer rows, Change change) {
    change.clear();
    row.rows = rows;
    ByteBuffer value = record.value();
    if (value == null) {
      return tombstone(record, change);
    }
    return (bound != null && bound.scan(record, value, row, change))
        || parse(record, value, change);
  }

  private boolean tombstone(LogRecord record, Change change) {
    if (record.key() == null) {
      return true;
    }
    change.op = Op.TOMBSTONE;
    return bound == null || bound.tombstone(record, row, change);
  }

  private boolean parse(LogRecord record, ByteBuffer value, Change change) {
    change.clear();
    Message message = parser.parse(value);
    if (message == null) {
      return false;
    }
    if (message.payload() == null) {
      return tombstone(record, change);
    }
    Event event = rowChange(message, row, change);
    if (event == null || bound == null) {
      return event == null;
    }
    try {
      return bound.decode(record, event, row, change);
    } catch (BadRecordException refusal) {
      // Without a schema, only the planner can tell a bad value from one that needs a new column.
      if (message.shape().isUntyped()) {
        return false;
      }
      throw refusal;
    }
  }

  /** Fills the change. Null for a record that has no row. */
  private @Nullable Event rowChange(Message message, OpenRow into, Change change) {
    Event event = Event.of(message, rules.format());
    if (event == null) {
      return null;
    }
    if (rules.format() == Format.AUTO
        && bound != null
        && bound.table.style() == Style.ENVELOPE
        && !event.isEnveloped()) {
      throw Event.notEnvelope();
    }
    event.describe(into, change);
    return change.op == Op.NONE || change.op == Op.TRUNCATE ? null : event;
  }

  @Override
  public @Nullable SchemaChange prepare(LogRecord record) {
    parser.fetchSchemas(record);
    ByteBuffer value = record.value();
    Message message = value == null ? null : requireNonNull(parser.parse(value));
    if (message == null || message.payload() == null) {
      return prepareTombstone(record);
    }
    Change change = new Change();
    Event event = rowChange(message, new OpenRow(new Schema()), change);
    return event == null ? null : prepareRow(record, event, change);
  }

  private @Nullable SchemaChange prepareTombstone(LogRecord record) {
    if (bound == null || record.key() == null) {
      return null;
    }
    SchemaChange change = planner.plan(bound.table.table(), keyOf(record).names()).change();
    if (change == null) {
      bound.acceptKey(record);
    }
    return change;
  }

  private @Nullable SchemaChange prepareRow(LogRecord record, Event event, Change change) {
    KafkaKey key = keyOf(record);
    Sighting sighting = sighting(record, event, change, key);
    advice.note(sighting);
    TableSchema table = bound == null ? null : bound.table.table();
    // A delete without a schema may show little but its key, which says nothing of the rest.
    boolean keyOnly =
        change.op == Op.DELETE
            && event.message.shape().isUntyped()
            && table != null
            && !table.isAppend()
            && !key.names().isEmpty()
            && rules.key().isEmpty()
            && Collections.disjoint(sighting.unfit(), key.names());
    SchemaPlanner.Plan plan =
        table != null && keyOnly ? planner.plan(table, key.names()) : planner.plan(table, sighting);

    // The record is tried first, so that a bad one changes no table.
    TableDecoder decoder =
        bound != null && plan.change() == null
            ? bound
            : new TableDecoder(rules, plan.outcome(), parser);
    decoder.accept(record, event.message.shape(), sighting, key, borrowsKey(event, key));
    if (!decoder.decode(record, event, new OpenRow(plan.outcome().schema()), change)) {
      throw JsonTrees.malformed("has a Kafka key that does not match its row");
    }
    return plan.change();
  }

  private KafkaKey keyOf(LogRecord record) {
    ByteBuffer key = record.key();
    return KafkaKey.of(key == null ? null : parser.parseKey(key));
  }

  /** Otherwise any stray object under a key would pass for a row. */
  private boolean borrowsKey(Event event, KafkaKey key) {
    return !event.message.shape().isUntyped()
        || rules.format() == Format.FLAT
        || rules.missingFields() == SourceRules.MissingFields.KEEP
        || key.names().stream().anyMatch(name -> name.startsWith(ROUTER_PREFIX));
  }

  private Sighting sighting(LogRecord record, Event event, Change change, KafkaKey key) {
    SourceType type = event.rowType();
    Map<String, @Nullable Object> columns = event.columns(change.op);
    boolean untyped = event.message.shape().isUntyped();
    List<SourceField> fields = new ArrayList<>(type.fields());
    Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    known.addAll(untyped ? columns.keySet() : fields.stream().map(SourceField::name).toList());
    for (SourceField field : key.type().fields()) {
      boolean wanted =
          rules.mode() != SourceRules.Mode.APPEND
              && (rules.key().isEmpty() || rules.key().contains(field.name()));
      if (wanted
          && !known.contains(field.name())
          && (borrowsKey(event, key) || change.op == Op.DELETE)) {
        fields.add(field);
        columns.put(field.name(), key.values().get(field.name()));
      }
    }
    if (fields.size() > Limits.COLUMNS || columns.size() > 2 * Limits.COLUMNS) {
      throw Limits.tooManyColumns();
    }
    return new Sighting(
        event.style,
        untyped ? type : type.withFields(fields),
        columns,
        key.names(),
        Facts.stamp(record, change),
        event.connector(),
        event.origin(),
        untyped && bound != null ? bound.unfit(columns) : Set.of());
  }

  private static @Nullable Object readDefault(SourceType type, Object spelled) {
    try {
      return Converter.inner(Binding.natural(type), Selection.ALL).convert(spelled);
    } catch (IcefoldException noSuchValue) {
      return null;
    }
  }
}
