package io.icefold.columns;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.util.Arrays;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Builds the version 1 pages of a primitive top-level column. Each chunk starts with a dictionary,
 * and goes on in PLAIN as soon as that is seen not to pay.
 */
final class FlatColumnWriter {
  /** The name that version 1 files give to dictionary pages, and that every reader knows. */
  @SuppressWarnings("deprecation")
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  /** What the columns of one file share. */
  static final class Workspace {
    final long[] slots = new long[ColumnBatch.FULL_ROWS];
    final ByteBuilder bytes = new ByteBuilder();
  }

  private final NestedField field;
  private final PrimitiveTypeName kind;
  private final boolean isLong;
  private final PlainEncoding plain;
  private final PageLimits limits;
  private final Workspace workspace;
  private final boolean triesDictionary;
  final PageStatistics statistics;

  private ValueDictionary dictionary = new ValueDictionary();
  private boolean usesDictionary;
  private boolean wroteDictionaryIds;

  // The open page.
  private final BitBuilder levels = new BitBuilder();
  private final BitBuilder booleans = new BitBuilder();
  private final ByteBuilder plainValues = new ByteBuilder();
  private int[] ids = {};
  private int rows;
  private int values;

  FlatColumnWriter(NestedField field, PrimitiveType type, PageLimits limits, Workspace workspace) {
    this.field = field;
    this.kind = type.getPrimitiveTypeName();
    this.isLong = Values.isLong(field.type());
    this.plain = new PlainEncoding(type);
    this.limits = limits;
    this.workspace = workspace;
    this.statistics = new PageStatistics(field, type);
    // Version 1 writers give these two no dictionary, so readers seldom meet one.
    this.triesDictionary =
        kind != PrimitiveTypeName.BOOLEAN && kind != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    this.usesDictionary = triesDictionary;
  }

  /** Takes at most {@link ColumnBatch#FULL_ROWS} rows. */
  void write(ColumnVector vector, int from, int to, PageWriter out) throws IOException {
    if (rows > 0 && rows + (to - from) > limits.pageRows()) {
      endPage(out);
    }
    int count = takePresent(vector, from, to);
    rows += to - from;
    if (count > 0) {
      addValues(workspace.slots, count, vector.data());
    }
    if (usesDictionary && !wroteDictionaryIds && limits.tooDistinct(dictionary.size, values)) {
      dropDictionary();
    }
    boolean dictionaryFull =
        usesDictionary
            && (dictionaryBytes() > limits.dictionaryBytes()
                || dictionary.heapBytes() > limits.dictionaryHeapBytes());
    if (dictionaryFull || pageBytes() >= limits.pageBytes()) {
      endPage(out);
    }
    if (dictionaryFull) {
      endDictionary(out);
    }
  }

  /** Ends the chunk; the next write starts another. */
  void endChunk(PageWriter out) throws IOException {
    if (rows > 0) {
      endPage(out);
    }
    endDictionary(out);
    statistics.endChunk();
    usesDictionary = triesDictionary;
  }

  private void endDictionary(PageWriter out) throws IOException {
    if (wroteDictionaryIds) {
      ByteBuilder page = emptyWorkspace();
      plain.encode(dictionary.entries, dictionary.size, dictionary.data.array, page);
      out.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(page.array, 0, page.size), dictionary.size, DICTIONARY));
      dictionary = new ValueDictionary();
      ids = new int[0];
    }
    usesDictionary = false;
    wroteDictionaryIds = false;
  }

  long dictionaryBytes() {
    return (long) dictionary.size * plain.width + dictionary.data.size;
  }

  /** The encoded size of what has not been compressed yet. */
  long pendingBytes() {
    return dictionaryBytes() + (usesDictionary ? idBytes() : plainValues.size) + rows / 8;
  }

  /** The heap that the open page holds. */
  private long pageBytes() {
    return usesDictionary ? (long) values * Integer.BYTES : plainValues.size;
  }

  private int idWidth() {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(1, dictionary.size - 1));
  }

  private long idBytes() {
    return (long) values * idWidth() / 8;
  }

  /** Records which rows are null, and puts the others' slots in the workspace. */
  private int takePresent(ColumnVector vector, int from, int to) {
    long[] present = workspace.slots;
    if (!vector.mayHaveNulls) {
      levels.addOnes(to - from);
      System.arraycopy(vector.slots, from, present, 0, to - from);
      return to - from;
    }
    levels.addNegated(vector.nulls, from, to);
    int count = 0;
    for (int row = from; row < to; row++) {
      present[count] = vector.slots[row];
      count += vector.nulls[row] ? 0 : 1;
    }
    return count;
  }

  private void addValues(long[] slots, int count, byte[] source) {
    byte[] data =
        kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY ? toFixed(slots, count, source) : source;
    if (isLong) {
      statistics.addLongs(slots, count);
    } else if (!usesDictionary) {
      statistics.addBytes(slots, count, data);
    }
    if (kind == PrimitiveTypeName.BOOLEAN) {
      booleans.add(slots, count);
    } else if (!usesDictionary) {
      plain.encode(slots, count, data, plainValues);
    } else {
      if (values + count > ids.length) {
        ids = Arrays.copyOf(ids, Bytes.grown(ids.length, (long) values + count));
      }
      if (isLong) {
        dictionary.encodeLongs(slots, count, ids, values);
      } else {
        dictionary.encodeBytes(slots, count, data, ids, values);
      }
    }
    values += count;
  }

  /** Checks the values' length. Decimals are sign-extended to it, and their slots changed. */
  private byte[] toFixed(long[] slots, int count, byte[] data) {
    if (field.type().typeId() != Type.TypeID.DECIMAL) {
      for (int i = 0; i < count; i++) {
        if (Bytes.length(slots[i]) != plain.width) {
          throw doesNotFit();
        }
      }
      return data;
    }
    byte[] padded = emptyWorkspace().reserve((long) count * plain.width);
    for (int i = 0; i < count; i++) {
      int start = Bytes.offset(slots[i]);
      int end = start + Bytes.length(slots[i]);
      while (end - start > plain.width && data[start] == data[start + 1] >> 7) {
        start++;
      }
      int padding = plain.width - (end - start);
      if (padding < 0) {
        throw doesNotFit();
      }
      int at = i * plain.width;
      Arrays.fill(padded, at, at + padding, (byte) (data[start] >> 7));
      System.arraycopy(data, start, padded, at + padding, end - start);
      slots[i] = Bytes.slice(at, plain.width);
    }
    return padded;
  }

  private IcefoldException doesNotFit() {
    return new IcefoldException(
        "A value does not fit column '%s' of type %s. Give the column a type that holds it."
            .formatted(field.name(), field.type()));
  }

  /** Turns the chunk's first page into PLAIN values. */
  private void dropDictionary() {
    long[] slots = workspace.slots;
    for (int first = 0; first < values; first += slots.length) {
      int count = Math.min(slots.length, values - first);
      for (int i = 0; i < count; i++) {
        slots[i] = dictionary.entries[ids[first + i]];
      }
      plain.encode(slots, count, dictionary.data.array, plainValues);
    }
    if (!isLong && values > 0) {
      statistics.addBytes(dictionary.entries, dictionary.size, dictionary.data.array);
    }
    dictionary = new ValueDictionary();
    ids = new int[0];
    usesDictionary = false;
  }

  private boolean dictionaryPays() {
    long plainBytes = (long) values * plain.width;
    for (int i = 0; i < values && !isLong; i++) {
      plainBytes += Bytes.length(dictionary.entries[ids[i]]);
    }
    return dictionaryBytes() + idBytes() < plainBytes;
  }

  private void endPage(PageWriter out) throws IOException {
    if (usesDictionary && !wroteDictionaryIds && !dictionaryPays()) {
      dropDictionary();
    }
    ByteBuilder page = emptyWorkspace();
    byte[] levelBits = levels.take();
    if (field.isOptional()) {
      page.addInt(0);
      if (values == 0 || values == rows) {
        RunEncoder.repeat(values == 0 ? 0 : 1, rows, 1, page);
      } else {
        RunEncoder.packedBits(levelBits, levelBits.length, page);
      }
      Bytes.putInt(page.array, 0, page.size - Integer.BYTES);
    }
    if (usesDictionary) {
      page.addByte(idWidth());
      RunEncoder.encode(ids, values, idWidth(), page);
      addEntriesToStatistics();
      wroteDictionaryIds = true;
    } else if (kind == PrimitiveTypeName.BOOLEAN) {
      byte[] bits = booleans.take();
      page.add(bits, 0, bits.length);
    } else {
      page.add(plainValues.array, 0, plainValues.size);
    }
    out.writePage(
        BytesInput.from(page.array, 0, page.size),
        rows,
        rows,
        statistics.endPage(rows, rows - values),
        Encoding.RLE,
        Encoding.RLE,
        usesDictionary ? DICTIONARY : Encoding.PLAIN);
    plainValues.size = 0;
    if (plainValues.array.length > 8L * limits.pageBytes()) {
      // Large values would otherwise leave a large buffer in every column that they visit.
      plainValues.array = Bytes.EMPTY;
    }
    rows = 0;
    values = 0;
  }

  /** Compares each entry that the page uses once, however often it occurs. */
  private void addEntriesToStatistics() {
    if (isLong || values == 0) {
      return;
    }
    boolean[] used = new boolean[dictionary.size];
    for (int i = 0; i < values; i++) {
      used[ids[i]] = true;
    }
    long[] slices = new long[dictionary.size];
    int count = 0;
    for (int id = 0; id < used.length; id++) {
      slices[count] = dictionary.entries[id];
      count += used[id] ? 1 : 0;
    }
    statistics.addBytes(slices, count, dictionary.data.array);
  }

  private ByteBuilder emptyWorkspace() {
    workspace.bytes.size = 0;
    return workspace.bytes;
  }
}
