package io.icefold.writer.sim;

import io.icefold.writer.LogRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * An event as a record of the topic.
 *
 * @param run counts the connector's restarts
 * @param repeat whether an earlier record has the same event
 */
record Delivery(int partition, long offset, long timestamp, Event event, int run, boolean repeat)
    implements LogRecord {
  @Override
  public @Nullable ByteBuffer key() {
    return event.row() == null ? null : keyOf(event.row());
  }

  static ByteBuffer keyOf(Row row) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(0, row.key());
  }

  @Override
  public @Nullable ByteBuffer value() {
    throw new UnsupportedOperationException("The decoder reads the event");
  }

  @Override
  public byte[] header(String name) {
    return new byte[] {(byte) run};
  }
}
