package io.icefold.ingest.decode;

import io.icefold.writer.LogRecord;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A record whose JSON may be written with single quotes. */
record TestRecord(int partition, long offset, ByteBuffer key, ByteBuffer value)
    implements LogRecord {
  static TestRecord of(String key, String value) {
    return new TestRecord(0, 0, json(key), json(value));
  }

  static ByteBuffer json(String text) {
    return text == null
        ? null
        : ByteBuffer.wrap(text.replace('\'', '"').getBytes(StandardCharsets.UTF_8));
  }

  TestRecord in(int otherPartition) {
    return new TestRecord(otherPartition, offset, key, value);
  }

  @Override
  public long timestamp() {
    return offset;
  }

  @Override
  public byte[] header(String name) {
    return null;
  }
}
