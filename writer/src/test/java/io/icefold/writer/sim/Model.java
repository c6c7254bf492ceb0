package io.icefold.writer.sim;

import io.icefold.commit.Progress;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.Change;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.util.DateTimeUtil;

/** What a table must hold at given offsets. It knows each event's true order and whole row. */
final class Model {
  private Model() {}

  static List<Map<String, Object>> rows(MemoryLog log, Progress progress, Shape shape) {
    List<Delivery> read = new ArrayList<>();
    progress
        .offsets()
        .forEach(
            (partition, offset) -> read.addAll(log.all(partition).subList(0, offset.intValue())));
    read.removeIf(delivery -> delivery.repeat() && !isAppliedTruncate(delivery.event(), progress));
    read.sort(Comparator.comparing(delivery -> delivery.event().number()));
    return shape.append() ? changes(read, shape) : lastChanges(read, shape);
  }

  /** A truncate's repeat can land in another partition, and be read there before the first. */
  private static boolean isAppliedTruncate(Event event, Progress progress) {
    return event.op() == Change.Op.TRUNCATE
        && progress.truncation() != null
        && progress.truncation().position().equals(event.position());
  }

  private static List<Map<String, Object>> lastChanges(List<Delivery> read, Shape shape) {
    Map<Integer, Row> rows = new TreeMap<>();
    for (Delivery delivery : read) {
      Event event = delivery.event();
      if (event.op() == Change.Op.TRUNCATE) {
        rows.clear();
      } else if (event.removes()) {
        rows.remove(event.row().key());
      } else {
        rows.put(event.row().key(), event.row());
      }
    }
    return rows.values().stream().map(shape::values).toList();
  }

  private static List<Map<String, Object>> changes(List<Delivery> read, Shape shape) {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Delivery delivery : read) {
      Event event = delivery.event();
      Map<String, Object> row = new TreeMap<>();
      if (event.row() != null) {
        row.putAll(
            event.removes() ? shape.keyValues(event.row().key()) : shape.values(event.row()));
      }
      row.put(TableSchema.OP, String.valueOf(event.op().letter));
      row.put(TableSchema.SOURCE_TS, DateTimeUtil.timestamptzFromMicros(event.position().micros()));
      row.put(TableSchema.KAFKA_PARTITION, delivery.partition());
      row.put(TableSchema.KAFKA_OFFSET, delivery.offset());
      if (event.op() != Change.Op.TOMBSTONE) {
        rows.add(row);
      }
    }
    return rows;
  }
}
