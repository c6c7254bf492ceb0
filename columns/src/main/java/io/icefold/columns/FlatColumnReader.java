package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a primitive top-level column straight into vectors. Byte values are not copied: their
 * slots point into the page or the dictionary, so a batch never spans two pages.
 */
final class FlatColumnReader implements ColumnReader {
  /** Reads a page's next values, nulls left out, into the first slots of an empty vector. */
  private interface ValueDecoder {
    void decode(int count, ColumnVector into);
  }

  private final ColumnDescriptor column;
  private final PrimitiveTypeName kind;
  private final PlainEncoding plain;
  private final ColumnVector skipped;
  private final int[] scratch;
  private final ByteBuilder pageBuffer = new ByteBuilder();
  private final ByteBuilder dictionaryBuffer = new ByteBuilder();

  private @Nullable ChunkPages pages;
  private long[] dictionary = {};
  private int batchRows;
  private long nextRow;
  private long pageEnd;
  private @Nullable RunDecoder levels;
  private ValueDecoder values = (count, into) -> {};
  private int at;

  /** {@code scratch} holds a full batch, and is shared by the columns of a file. */
  FlatColumnReader(ColumnDescriptor column, Type type, int[] scratch) {
    this.column = column;
    this.kind = column.getPrimitiveType().getPrimitiveTypeName();
    this.plain = new PlainEncoding(column.getPrimitiveType());
    this.skipped = new ColumnVector(type);
    this.scratch = scratch;
  }

  /** Whether the stored bits are the wanted type's own, or need only widening. */
  static boolean canRead(PrimitiveType stored, Type wanted) {
    PrimitiveTypeName kind = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    boolean isInteger = kind == PrimitiveTypeName.INT32 || kind == PrimitiveTypeName.INT64;
    boolean isBytes =
        kind == PrimitiveTypeName.BINARY || kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    boolean isSigned =
        logical == null || (logical instanceof IntLogicalTypeAnnotation i && i.isSigned());
    return switch (wanted.typeId()) {
      case BOOLEAN -> kind == PrimitiveTypeName.BOOLEAN;
      case INTEGER -> kind == PrimitiveTypeName.INT32 && isSigned;
      case LONG -> isInteger && isSigned;
      case DATE -> kind == PrimitiveTypeName.INT32;
      case FLOAT -> kind == PrimitiveTypeName.FLOAT;
      case DOUBLE -> kind == PrimitiveTypeName.FLOAT || kind == PrimitiveTypeName.DOUBLE;
      case TIME -> logical instanceof TimeLogicalTypeAnnotation t && t.getUnit() == TimeUnit.MICROS;
      case TIMESTAMP ->
          logical instanceof TimestampLogicalTypeAnnotation t && t.getUnit() == TimeUnit.MICROS;
      case TIMESTAMP_NANO ->
          logical instanceof TimestampLogicalTypeAnnotation t && t.getUnit() == TimeUnit.NANOS;
      case DECIMAL ->
          logical instanceof DecimalLogicalTypeAnnotation decimal
              && decimal.getScale() == ((Types.DecimalType) wanted).scale()
              && (Values.isLong(wanted) ? isInteger : isBytes);
      case STRING, BINARY, FIXED -> isBytes;
      case UUID -> kind == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY && stored.getTypeLength() == 16;
      default -> false;
    };
  }

  @Override
  public void start(RowGroup rowGroup) {
    pages = requireNonNull(rowGroup.chunks().get(ColumnPath.get(column.getPath())));
    nextRow = rowGroup.firstRow();
    pageEnd = nextRow;
    batchRows = ColumnBatch.FULL_ROWS;
    PageHeader header = pages.dictionaryHeader();
    dictionary = new long[header == null ? 0 : header.getDictionary_page_header().getNum_values()];
    if (header != null) {
      plain.decode(pages.decompress(dictionaryBuffer), 0, dictionary, dictionary.length);
      // A page of ids is small, but whoever copies the batch copies a value for each.
      for (int id = 0; id < dictionary.length && !skipped.isLong; id++) {
        batchRows =
            Math.min(batchRows, 1 + ColumnBatch.FULL_BYTES / (1 + Bytes.length(dictionary[id])));
      }
    }
  }

  @Override
  public int seek(long row) {
    ChunkPages chunk = requireNonNull(pages);
    while (row >= pageEnd) {
      PageHeader header = chunk.nextDataHeader();
      if (header == null) {
        throw chunk.damaged("the pages hold fewer rows than the footer says", null);
      }
      nextRow = pageEnd;
      pageEnd += rowsIn(header);
      if (row < pageEnd) {
        open(chunk, header);
      }
    }
    while (nextRow < row) {
      skipped.clear();
      read(nextRow, (int) Math.min(row - nextRow, batchRows), skipped);
    }
    return (int) Math.min(pageEnd - row, batchRows);
  }

  @Override
  public void read(long row, int count, ColumnVector into) {
    long[] slots = into.reserve(count);
    boolean[] nulls = into.nulls;
    int present = count;
    if (levels != null && !levels.skipOnes(count)) {
      levels.read(scratch, count);
      present = 0;
      for (int i = 0; i < count; i++) {
        nulls[i] = scratch[i] == 0;
        present += scratch[i];
      }
    }
    values.decode(present, into);
    if (kind == PrimitiveTypeName.FLOAT && into.type().typeId() == Type.TypeID.DOUBLE) {
      for (int i = 0; i < present; i++) {
        slots[i] = Double.doubleToRawLongBits(Float.intBitsToFloat((int) slots[i]));
      }
    }
    if (present < count) {
      spread(slots, nulls, present, count);
      into.mayHaveNulls = true;
    }
    into.size = count;
    nextRow += count;
  }

  /** Moves the values to their rows, last first, without a branch that nulls would mispredict. */
  private static void spread(long[] slots, boolean[] nulls, int present, int count) {
    int next = present;
    for (int row = count - 1; row >= 0; row--) {
      int taken = nulls[row] ? 0 : 1;
      next -= taken;
      slots[row] = slots[next] & -taken;
    }
  }

  private static int rowsIn(PageHeader header) {
    return header.isSetData_page_header()
        ? header.getData_page_header().getNum_values()
        : header.getData_page_header_v2().getNum_values();
  }

  private void open(ChunkPages chunk, PageHeader header) {
    byte[] page = chunk.decompress(pageBuffer);
    boolean optional = column.getMaxDefinitionLevel() > 0;
    DataPageHeader v1 = header.getData_page_header();
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    if (v1 == null) {
      levels = optional ? new RunDecoder(page, v2.getRepetition_levels_byte_length(), 1) : null;
      at = ChunkPages.levelsLength(v2);
    } else if (!optional
        || ChunkPages.encoding(v1.getDefinition_level_encoding()) == Encoding.RLE) {
      levels = optional ? new RunDecoder(page, Integer.BYTES, 1) : null;
      at = optional ? Integer.BYTES + Bytes.getInt(page, 0) : 0;
    } else {
      throw chunk.damaged("nulls are in the withdrawn BIT_PACKED encoding", null);
    }
    Encoding encoding = ChunkPages.encoding(v1 == null ? v2.getEncoding() : v1.getEncoding());
    int length = header.getUncompressed_page_size() - at;
    if (length == 0) {
      values = (count, into) -> Objects.checkIndex(count, 1); // Only nulls.
    } else if (encoding.usesDictionary()) {
      values = dictionaryDecoder(page);
    } else if (encoding == Encoding.PLAIN) {
      values = kind == PrimitiveTypeName.BOOLEAN ? booleanDecoder(page) : plainDecoder(page);
    } else {
      ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
      try {
        reader.initFromPage(
            rowsIn(header), ByteBufferInputStream.wrap(ByteBuffer.wrap(page, at, length).slice()));
      } catch (IOException e) {
        throw chunk.damaged("a page cannot be decoded", e);
      }
      values = (count, into) -> decodeWith(reader, count, into);
    }
  }

  private ValueDecoder dictionaryDecoder(byte[] page) {
    RunDecoder ids = new RunDecoder(page, at + 1, page[at]);
    return (count, into) -> {
      ids.read(scratch, count);
      for (int i = 0; i < count; i++) {
        into.slots[i] = dictionary[scratch[i]];
      }
      if (!into.isLong) {
        into.borrow(dictionaryBuffer.array);
      }
    };
  }

  private ValueDecoder plainDecoder(byte[] page) {
    return (count, into) -> {
      at = plain.decode(page, at, into.slots, count);
      if (!into.isLong) {
        into.borrow(page);
      }
    };
  }

  private ValueDecoder booleanDecoder(byte[] page) {
    at *= Byte.SIZE;
    return (count, into) -> {
      for (int i = 0; i < count; i++, at++) {
        into.slots[i] = (page[at >>> 3] >> (at & 7)) & 1;
      }
    };
  }

  private void decodeWith(ValuesReader reader, int count, ColumnVector into) {
    for (int i = 0; i < count; i++) {
      into.slots[i] =
          switch (kind) {
            case BOOLEAN -> reader.readBoolean() ? 1 : 0;
            case INT32 -> reader.readInteger();
            case INT64 -> reader.readLong();
            case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
            case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
            default -> {
              byte[] bytes = reader.readBytes().getBytesUnsafe();
              yield into.store(bytes, Bytes.slice(0, bytes.length));
            }
          };
    }
  }
}
