package io.icefold.ingest.decode;

import static java.util.Objects.requireNonNull;

import io.icefold.ingest.decode.RowPlan.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Scans Avro envelopes, flat rows or keys of one schema. */
final class AvroScanner implements Scanner {
  private static final int ABSENT = -1;

  private final AvroCursor in = new AvroCursor();
  private final RowPlan plan;
  private final AvroNode schema;
  private final @Nullable Layout envelope;
  private final @Nullable Layout source;
  private final Layout columns;
  private final int beforeField;
  private final int afterField;
  private final int sourceField;
  private int before = ABSENT;

  /** A record type, and where each of its fields goes. */
  private static final class Layout {
    final AvroNode node;
    final Field[] fields;

    Layout(AvroNode node, Function<String, @Nullable Field> meaning) {
      this.node = node;
      this.fields = new Field[node.parts.length];
      for (int i = 0; i < fields.length; i++) {
        fields[i] =
            Objects.requireNonNullElse(meaning.apply(node.names.get(i)), RowPlan.PASSED_OVER);
      }
    }
  }

  /** Declines a schema that is not laid out as Debezium's. */
  AvroScanner(RowPlan plan, Form form, AvroNode schema) {
    this.plan = plan;
    this.schema = schema;
    AvroNode top = recordOf(schema);
    boolean enveloped = form == Form.ENVELOPE;
    beforeField = enveloped ? top.names.indexOf("before") : ABSENT;
    afterField = enveloped ? top.names.indexOf("after") : ABSENT;
    sourceField = enveloped ? top.names.indexOf("source") : ABSENT;
    if (enveloped && Math.min(beforeField, Math.min(afterField, sourceField)) < 0) {
      throw new Declined();
    }
    columns = new Layout(enveloped ? recordOf(top.parts[afterField]) : top, plan::field);
    envelope = enveloped ? new Layout(top, name -> field(Fact.inEnvelope(name))) : null;
    source =
        enveloped
            ? new Layout(recordOf(top.parts[sourceField]), name -> field(Fact.inSource(name)))
            : null;
    if (enveloped && !recordOf(top.parts[beforeField]).names.equals(columns.node.names)) {
      throw new Declined();
    }
  }

  private static @Nullable Field field(@Nullable Fact fact) {
    return fact == null ? null : new Field(fact.sink, ValueSink.NO_COLUMN);
  }

  /** A record, or a union of one record and null. */
  private static AvroNode recordOf(AvroNode node) {
    List<AvroNode> branches =
        (node.type == Schema.Type.UNION ? Arrays.stream(node.parts) : Stream.of(node))
            .filter(branch -> branch.type != Schema.Type.NULL)
            .toList();
    if (branches.size() != 1 || branches.get(0).type != Schema.Type.RECORD) {
      throw new Declined();
    }
    return branches.get(0);
  }

  @Override
  public void read(byte[] bytes, int from, int to, OpenRow row) {
    in.start(bytes, from, to);
    if (in.resolve(schema).type == Schema.Type.NULL) {
      throw new Declined();
    }
    if (envelope == null) {
      before = in.position;
      readRow(row);
    } else {
      readEnvelope(envelope, row);
    }
    in.requireEnd();
  }

  private void readEnvelope(Layout layout, OpenRow row) {
    before = ABSENT;
    boolean hasAfter = false;
    for (int i = 0; i < layout.fields.length; i++) {
      AvroNode node = in.resolve(layout.node.parts[i]);
      if (node.type == Schema.Type.NULL) {
        continue;
      }
      if (i == afterField) {
        hasAfter = true;
        readRow(row);
      } else if (i == beforeField) {
        before = in.position;
        skipRow(node);
      } else if (i == sourceField) {
        readFields(requireNonNull(source), row);
      } else {
        readField(node, layout.fields[i], row);
      }
    }
    Form.requireWhole(row.facts.op, hasBefore(), hasAfter);
  }

  private void skipRow(AvroNode record) {
    for (AvroNode field : record.parts) {
      in.skip(field);
    }
  }

  private void readRow(OpenRow row) {
    plan.startRow();
    readFields(columns, row);
  }

  private void readFields(Layout layout, OpenRow row) {
    for (int i = 0; i < layout.fields.length; i++) {
      readField(layout.node.parts[i], layout.fields[i], row);
    }
  }

  private void readField(AvroNode node, Field field, OpenRow row) {
    ValueSink sink = field.sink();
    if (sink == null) {
      in.skip(node);
      return;
    }
    if (field.column() >= 0) {
      plan.claim(field.column());
    }
    in.read(node, sink, row);
  }

  @Override
  public boolean hasBefore() {
    return before != ABSENT;
  }

  @Override
  public void readBefore(OpenRow row) {
    in.position = before;
    readRow(row);
  }
}
