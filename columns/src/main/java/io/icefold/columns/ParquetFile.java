package io.icefold.columns;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** Fetches a Parquet file's footer and column chunks in few requests: a small file takes one. */
final class ParquetFile implements Closeable {
  private static final int TAIL_BYTES = 128 << 10;
  private static final int TRAILER_BYTES = 8;
  private static final int MAGIC = 0x31524150; // "PAR1"

  /** Reading across a gap of this size costs less than another request. */
  private static final int MAX_GAP_BYTES = 256 << 10;

  private static final int MAX_MERGED_BYTES = 16 << 20;

  private final SeekableInputStream stream;
  private final long length;

  /** The end of the file, kept when it is all of the file. */
  private byte[] whole = Bytes.EMPTY;

  ParquetFile(InputFile file, long length) {
    this.length = length;
    this.stream = file.newStream();
  }

  ParquetMetadata readFooter() throws IOException {
    int tailLength = (int) Math.min(length, TAIL_BYTES);
    byte[] tail = read(length - tailLength, tailLength);
    if (tailLength < TRAILER_BYTES || Bytes.getInt(tail, tailLength - Integer.BYTES) != MAGIC) {
      throw new DamagedFileException("it does not end as an unencrypted Parquet file does");
    }
    if (tailLength == length) {
      whole = tail;
    }
    int footerLength = Bytes.getInt(tail, tailLength - TRAILER_BYTES);
    if (footerLength < 0 || footerLength > length - TRAILER_BYTES) {
      throw new DamagedFileException("its footer's length is wrong");
    }
    int start = tailLength - TRAILER_BYTES - footerLength;
    byte[] footer = start >= 0 ? tail : read(length - TRAILER_BYTES - footerLength, footerLength);
    try {
      return new ParquetMetadataConverter()
          .fromParquetMetadata(
              Util.readFileMetaData(
                  new ByteArrayInputStream(footer, Math.max(0, start), footerLength)));
    } catch (IOException | RuntimeException e) {
      throw new DamagedFileException("its footer cannot be parsed", e);
    }
  }

  Map<ColumnPath, ChunkPages> fetch(List<ColumnChunkMetaData> wanted) throws IOException {
    List<ColumnChunkMetaData> chunks = new ArrayList<>(wanted);
    chunks.sort(Comparator.comparingLong(ColumnChunkMetaData::getStartingPos));
    Map<ColumnPath, ChunkPages> fetched = new HashMap<>();
    int first = 0;
    while (first < chunks.size()) {
      long start = whole.length > 0 ? 0 : chunks.get(first).getStartingPos();
      int next = first + 1;
      while (next < chunks.size()
          && chunks.get(next).getStartingPos() - end(chunks.get(next - 1)) <= MAX_GAP_BYTES
          && end(chunks.get(next)) - start <= MAX_MERGED_BYTES) {
        next++;
      }
      byte[] bytes =
          whole.length > 0
              ? whole
              : read(start, Math.toIntExact(end(chunks.get(next - 1)) - start));
      for (ColumnChunkMetaData chunk : chunks.subList(first, next)) {
        fetched.put(
            chunk.getPath(), new ChunkPages(chunk, bytes, (int) (chunk.getStartingPos() - start)));
      }
      first = next;
    }
    return fetched;
  }

  private static long end(ColumnChunkMetaData chunk) {
    return chunk.getStartingPos() + chunk.getTotalSize();
  }

  private byte[] read(long position, int count) throws IOException {
    byte[] bytes = new byte[count];
    if (stream instanceof RangeReadable ranges) {
      ranges.readFully(position, bytes, 0, count);
    } else {
      stream.seek(position);
      IOUtil.readFully(stream, bytes, 0, count);
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }
}
