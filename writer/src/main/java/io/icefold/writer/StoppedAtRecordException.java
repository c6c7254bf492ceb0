package io.icefold.writer;

import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;

/** A record stops its table. Everything before it is committed. */
public final class StoppedAtRecordException extends IcefoldException {
  private static final long serialVersionUID = 1;

  private final int partition;
  private final long offset;

  StoppedAtRecordException(String table, String topic, LogRecord record, IcefoldException cause) {
    super(message(table, topic, record, cause), cause);
    this.partition = record.partition();
    this.offset = record.offset();
  }

  private static String message(
      String table, String topic, LogRecord record, IcefoldException cause) {
    String skip =
        " To go on without this record: 'icefold resume CONFIG "
            + table
            + " --skip "
            + record.partition()
            + ":"
            + record.offset()
            + "'.";
    return "Cannot write table "
        + table
        + " from topic "
        + topic
        + ", partition "
        + record.partition()
        + ", offset "
        + record.offset()
        + ": "
        + cause.getMessage()
        + " Earlier changes are committed."
        + (cause instanceof BadRecordException ? skip : "");
  }

  public int partition() {
    return partition;
  }

  public long offset() {
    return offset;
  }
}
