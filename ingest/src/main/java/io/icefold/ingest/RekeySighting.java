package io.icefold.ingest;

import io.icefold.commit.SourcePosition;
import java.nio.ByteBuffer;

/**
 * Where and when a change was seen, as it travels beside its record and rests in the store.
 *
 * @param partition of the source topic
 * @param partial whether the change lacks some of its row's values
 */
record RekeySighting(SourcePosition position, int partition, boolean partial) {
  private static final int BYTES = 3 * Long.BYTES + Integer.BYTES + 1;

  static RekeySighting read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new RekeySighting(
        new SourcePosition(in.getLong(), in.getLong(), in.getLong()), in.getInt(), in.get() != 0);
  }

  byte[] bytes() {
    return ByteBuffer.allocate(BYTES)
        .putLong(position.major())
        .putLong(position.minor())
        .putLong(position.micros())
        .putInt(partition)
        .put(partial ? (byte) 1 : (byte) 0)
        .array();
  }

  /** Changes without a position go by their time, and those without either by arrival. */
  boolean isOlderThan(RekeySighting other) {
    if (position.isKnown() && other.position.isKnown()) {
      return position.isBefore(other.position);
    }
    return position.micros() >= 0 && position.micros() < other.position.micros();
  }
}
