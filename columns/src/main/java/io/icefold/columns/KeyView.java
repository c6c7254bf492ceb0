package io.icefold.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Serialized {@link Keys}, read in place, so that an index can live in a mapped file. */
public final class KeyView {
  /** The number of keys, then the length of their bytes or {@link #BARE}. */
  static final int HEADER_BYTES = 2 * Integer.BYTES;

  static final int BARE = -1;

  private final ByteBuffer buffer;
  private final int size;
  private final boolean bare;
  private final int offsetsStart;
  private final int dataStart;

  KeyView(ByteBuffer source) {
    this.buffer = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    this.size = buffer.getInt(0);
    int dataLength = buffer.getInt(Integer.BYTES);
    this.bare = dataLength == BARE;
    this.offsetsStart = HEADER_BYTES + size * Long.BYTES;
    this.dataStart = offsetsStart + (size + 1) * Integer.BYTES;
    source.position(source.position() + (bare ? offsetsStart : dataStart + dataLength));
  }

  public int size() {
    return size;
  }

  /** As {@link Keys#prefix}. */
  public long prefix(int i) {
    return buffer.getLong(HEADER_BYTES + i * Long.BYTES);
  }

  public int compare(int i, Keys other, int j) {
    int order = Long.compare(prefix(i), other.prefix(j));
    return order != 0 || bare ? order : compareBytes(i, other, j);
  }

  private int compareBytes(int i, Keys other, int j) {
    int offset = buffer.getInt(offsetsStart + i * Integer.BYTES);
    int length = buffer.getInt(offsetsStart + (i + 1) * Integer.BYTES) - offset;
    int common = Math.min(length, other.length(j));
    int start = dataStart + offset;
    byte[] otherBytes = other.data.array;
    int otherStart = other.offset(j);
    int at = Long.BYTES;
    while (at + Long.BYTES <= common
        && buffer.getLong(start + at) == Bytes.getLong(otherBytes, otherStart + at)) {
      at += Long.BYTES;
    }
    for (; at < common; at++) {
      int order = Byte.compareUnsigned(buffer.get(start + at), otherBytes[otherStart + at]);
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(length, other.length(j));
  }
}
