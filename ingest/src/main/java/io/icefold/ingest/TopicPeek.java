package io.icefold.ingest;

import io.icefold.writer.ChangeLog;
import io.icefold.writer.LogRecord;
import java.util.ArrayList;
import java.util.List;

/** Looks into a topic without joining the group. */
public final class TopicPeek {
  private TopicPeek() {}

  /** Up to {@code limit} records from the start and from the end of each partition. */
  public static List<LogRecord> sample(IngestSettings settings, String topic, int limit) {
    List<LogRecord> records = new ArrayList<>();
    try (Cluster cluster = new Cluster(settings.kafka())) {
      ChangeLog log = new KafkaLog(cluster, topic);
      List<ChangeLog.Range> ranges = log.ranges();
      for (int partition = 0; partition < ranges.size(); partition++) {
        long first = ranges.get(partition).first();
        long end = ranges.get(partition).end();
        log.read(
            partition, first, record -> record.offset() < first + limit && records.add(record));
        log.read(
            partition,
            Math.max(first + limit, end - limit),
            record -> record.offset() < end && records.add(record));
      }
    }
    return records;
  }
}
