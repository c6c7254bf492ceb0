package io.icefold.ingest.decode;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads Avro's binary encoding in place. No length is believed beyond the record's end. */
final class AvroCursor extends Cursor {
  /** Nulls and empty records take no bytes, so the record's size alone does not bound them. */
  private static final int VALUES_PER_BYTE = 16;

  private long valuesLeft;

  void start(byte[] record, int from, int to) {
    open(record, from, to);
    valuesLeft = (long) VALUES_PER_BYTE * (to - from) + Limits.COLUMNS;
  }

  void requireEnd() {
    if (position != end) {
      throw malformed();
    }
  }

  /** The type of the next value: the branch of a union, or the type itself. */
  AvroNode resolve(AvroNode node) {
    return node.type == Schema.Type.UNION ? node.parts[readIndex(node.parts.length)] : node;
  }

  void read(AvroNode declared, ValueSink sink, OpenRow row) {
    AvroNode node = resolve(declared);
    switch (node.type) {
      case NULL -> {}
      case INT -> sink.integer(readInt(), row);
      case LONG -> sink.integer(readLong(), row);
      case BOOLEAN -> sink.bool(readBoolean(), row);
      case FLOAT -> sink.real(readFloat(), row);
      case DOUBLE -> sink.real(readDouble(), row);
      case STRING -> readString(sink, row);
      case BYTES -> {
        int start = take(readLong());
        sink.acceptBinary(bytes, start, position - start, row);
      }
      default -> sink.accept(tree(node), row);
    }
  }

  private void readString(ValueSink sink, OpenRow row) {
    int start = take(readLong());
    int at = start;
    while (at < position) {
      long aboveAscii = Words.at(bytes, at) & Words.TOPS;
      at += Words.first(aboveAscii);
      if (aboveAscii != 0 && at < position) {
        at = Words.endOfSequence(bytes, at, position);
        if (at < 0) {
          throw new Declined();
        }
      }
    }
    sink.acceptText(bytes, start, position - start, row);
  }

  void skip(AvroNode declared) {
    AvroNode node = resolve(declared);
    switch (node.type) {
      case NULL -> {}
      case INT, LONG -> skipLong();
      case STRING, BYTES -> take(readLong());
      case BOOLEAN -> take(1);
      case DOUBLE -> take(Double.BYTES);
      default -> tree(node);
    }
  }

  /** The full parser. Its trees hold the values that {@link Sighting} lists. */
  @Nullable Object tree(AvroNode node) {
    if (--valuesLeft < 0) {
      throw malformed();
    }
    return switch (node.type) {
      case NULL -> null;
      case UNION -> tree(resolve(node));
      case BOOLEAN -> Boolean.valueOf(readBoolean());
      case INT -> Long.valueOf(readInt());
      case LONG -> Long.valueOf(readLong());
      case FLOAT -> Float.valueOf(readFloat());
      case DOUBLE -> Double.valueOf(readDouble());
      case STRING -> text();
      case ENUM -> node.names.get(readIndex(node.names.size()));
      case BYTES -> copy(readLong());
      case FIXED -> copy(node.fixedSize);
      case RECORD -> record(node);
      case ARRAY -> {
        List<@Nullable Object> list = new ArrayList<>();
        eachItem(() -> list.add(tree(node.parts[0])));
        yield list;
      }
      case MAP -> {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        eachItem(() -> map.put(text(), tree(node.parts[0])));
        yield map;
      }
    };
  }

  private Object record(AvroNode node) {
    Map<String, @Nullable Object> record = new LinkedHashMap<>();
    for (int i = 0; i < node.parts.length; i++) {
      record.put(node.names.get(i), tree(node.parts[i]));
    }
    return record;
  }

  /** Items come in blocks. A negative count is followed by the block's size. */
  private void eachItem(Runnable reader) {
    for (long count = readLong(); count != 0; count = readLong()) {
      if (count < 0) {
        readLong();
      }
      for (long left = Math.abs(count); left != 0; left--) {
        reader.run();
      }
    }
  }

  private String text() {
    int start = take(readLong());
    return JsonTrees.decode(bytes, start, position - start).toString();
  }

  private byte[] copy(long length) {
    int start = take(length);
    return Arrays.copyOfRange(bytes, start, position);
  }

  private boolean readBoolean() {
    byte value = bytes[take(1)];
    if ((value & ~1) != 0) {
      throw malformed();
    }
    return value == 1;
  }

  private float readFloat() {
    return Float.intBitsToFloat((int) Words.at(bytes, take(Float.BYTES)));
  }

  private double readDouble() {
    return Double.longBitsToDouble(Words.at(bytes, take(Double.BYTES)));
  }

  private int readIndex(int count) {
    long index = readLong();
    if (index < 0 || index >= count) {
      throw malformed();
    }
    return (int) index;
  }

  private long readInt() {
    long value = readLong();
    if (value != (int) value) {
      throw malformed();
    }
    return value;
  }

  private void skipLong() {
    long lastBytes = ~Words.at(bytes, position) & Words.TOPS;
    if (lastBytes == 0) {
      readLong();
    } else {
      take(Words.first(lastBytes) + 1);
    }
  }

  private long readLong() {
    byte first = bytes[take(1)];
    long zigzag = first >= 0 ? first : readSeveralBytes();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  /** The first of them has been taken. */
  private long readSeveralBytes() {
    long word = Words.at(bytes, position - 1);
    long lastBytes = ~word & Words.TOPS;
    long bits = Words.septets(word & (lastBytes ^ (lastBytes - 1)));
    if (lastBytes != 0) {
      take(Words.first(lastBytes));
      return bits;
    }
    take(Long.BYTES - 1);
    return bits | readHighBits();
  }

  /** What the ninth and tenth bytes of a number hold. */
  private long readHighBits() {
    long ninth = bytes[take(1)];
    long tenth = ninth < 0 ? bytes[take(1)] : 0;
    if ((tenth & ~1) != 0) {
      throw malformed();
    }
    return (ninth & 0x7f) << 56 | tenth << 63;
  }

  /** Moves past so many bytes, and returns where they start. */
  private int take(long length) {
    int start = position;
    if (length < 0 || length > end - start) {
      throw malformed();
    }
    position += (int) length;
    return start;
  }

  private static BadRecordException malformed() {
    return JsonTrees.malformed("is cut off, or is not in the Avro schema that it names");
  }
}
