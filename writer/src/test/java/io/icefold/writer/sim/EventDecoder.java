package io.icefold.writer.sim;

import io.icefold.columns.RowBuffer;
import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.Change;
import io.icefold.writer.ChangeDecoder;
import io.icefold.writer.LogRecord;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Lays out events as the table that it is bound to, and asks for one schema change at a time. */
final class EventDecoder implements ChangeDecoder {
  private final Shape first;
  private @Nullable Shape bound;

  EventDecoder(Shape first) {
    this.first = first;
  }

  @Override
  public void bind(TableSchema table) {
    bound = first.at(table.history());
  }

  @Override
  public boolean decode(LogRecord record, RowBuffer rows, Change change) {
    Event event = ((Delivery) record).event();
    if (prepare(record) != null) {
      return false;
    }
    change.clear();
    change.op = event.op();
    if (event.op() != Change.Op.TOMBSTONE) {
      change.enveloped = true;
      change.major = event.position().major();
      change.minor = event.position().minor();
      change.sourceMicros = event.position().micros();
      change.envelopeMicros = record.timestamp() * 1000;
    }
    if (event.row() != null && bound != null) {
      put(event, rows);
      change.hasGaps = event.bodyUnchanged();
    }
    return true;
  }

  private void put(Event event, RowBuffer rows) {
    Map<String, Object> values =
        event.removes() ? bound.keyValues(event.row().key()) : bound.values(event.row());
    List<NestedField> columns = rows.schema().columns();
    rows.begin();
    for (int column = 0; column < columns.size(); column++) {
      String name = columns.get(column).name();
      if (event.bodyUnchanged() && name.equals("body")) {
        rows.putGap(column, RowBuffer.Gap.UNCHANGED);
      } else {
        rows.put(column, values.get(name));
      }
    }
  }

  @Override
  public @Nullable SchemaChange prepare(LogRecord record) {
    Event event = ((Delivery) record).event();
    if (event.row() == null || event.op() == Change.Op.TOMBSTONE) {
      return null;
    }
    if (bound == null) {
      return event.shape().create();
    }
    List<Shape.Step> steps = event.shape().steps();
    return steps.size() > bound.steps().size()
        ? bound.alter(steps.get(bound.steps().size()))
        : null;
  }
}
