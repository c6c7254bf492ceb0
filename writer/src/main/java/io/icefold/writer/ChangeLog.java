package io.icefold.writer;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Predicate;

/** A table's topic, for the rare work that must read it out of turn. Every call may block. */
public interface ChangeLog {
  /** The topic's identity now. A topic that was deleted and made again has another id. */
  record Topic(String id, int partitions) {}

  /** The oldest offset that a partition still has, and the one that its next record will get. */
  record Range(long first, long end) {}

  String name();

  Topic topic();

  /** By partition. */
  List<Range> ranges();

  /** By partition. */
  List<Long> offsets(StartFrom start);

  /** Visits a partition's records from an offset to its present end, or until told to stop. */
  void read(int partition, long offset, Predicate<LogRecord> visitor);

  /** Where the producers' usual partitioner puts a key when there are this many partitions. */
  int partitionOf(ByteBuffer key, int partitions);
}
