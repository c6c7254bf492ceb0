package io.icefold.columns;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Steps through the pages of a fetched column chunk, decompressing only those asked for. */
final class ChunkPages implements PageReader {
  private final ColumnChunkMetaData chunk;
  private final byte[] bytes;
  private final int start;
  private final int end;

  private PageHeader header = new PageHeader();
  private int bodyStart;
  private int nextHeader;

  ChunkPages(ColumnChunkMetaData chunk, byte[] bytes, int start) {
    this.chunk = chunk;
    this.bytes = bytes;
    this.start = start;
    this.end = Math.toIntExact(start + chunk.getTotalSize());
    this.nextHeader = start;
  }

  long uncompressedBytes() {
    return chunk.getTotalUncompressedSize();
  }

  /** Moves to the dictionary page, if there is one. To be called before any data page is read. */
  @Nullable PageHeader dictionaryHeader() {
    if (advance() && header.getType() == PageType.DICTIONARY_PAGE) {
      return header;
    }
    nextHeader = start;
    return null;
  }

  /** Moves to the next data page, of either version. */
  @Nullable PageHeader nextDataHeader() {
    while (advance()) {
      if (header.isSetData_page_header() || header.isSetData_page_header_v2()) {
        return header;
      }
    }
    return null;
  }

  private boolean advance() {
    if (nextHeader >= end) {
      return false;
    }
    ByteArrayInputStream in = new ByteArrayInputStream(bytes, nextHeader, end - nextHeader);
    try {
      header = Util.readPageHeader(in);
    } catch (IOException e) {
      throw damaged("a page header cannot be parsed", e);
    }
    bodyStart = end - in.available();
    nextHeader = bodyStart + header.getCompressed_page_size();
    return true;
  }

  /** Puts the current page, levels included, at the start of the buffer, with 8 bytes to spare. */
  byte[] decompress(ByteBuilder buffer) {
    int length = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int levels = v2 == null ? 0 : levelsLength(v2);
    boolean compressed = size > levels && (v2 == null || v2.isIs_compressed());
    try {
      verifyChecksum();
      buffer.clear();
      byte[] page = buffer.reserve((long) size + Long.BYTES);
      buffer.size = size;
      System.arraycopy(bytes, bodyStart, page, 0, compressed ? levels : size);
      if (compressed) {
        CompressionCodecName codec = chunk.getCodec();
        Codecs.decompress(
            codec, bytes, bodyStart + levels, length - levels, page, levels, size - levels);
      }
      return page;
    } catch (IOException e) {
      throw damaged(String.valueOf(e.getMessage()), e);
    } catch (RuntimeException e) {
      throw damaged("a page cannot be decompressed", e);
    }
  }

  private void verifyChecksum() throws IOException {
    if (header.isSetCrc()) {
      CRC32 checksum = new CRC32();
      checksum.update(bytes, bodyStart, header.getCompressed_page_size());
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new IOException("a page fails its checksum");
      }
    }
  }

  UncheckedIOException damaged(String reason, @Nullable Exception cause) {
    String place = "in column '" + chunk.getPath().toDotString() + "', " + reason;
    return new UncheckedIOException(new DamagedFileException(place, cause));
  }

  static int levelsLength(DataPageHeaderV2 v2) {
    return v2.getRepetition_levels_byte_length() + v2.getDefinition_levels_byte_length();
  }

  static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    if (dictionaryHeader() == null) {
      return null;
    }
    return new DictionaryPage(
        BytesInput.from(decompress(new ByteBuilder()), 0, header.getUncompressed_page_size()),
        header.getDictionary_page_header().getNum_values(),
        encoding(header.getDictionary_page_header().getEncoding()));
  }

  @Override
  public @Nullable DataPage readPage() {
    if (nextDataHeader() == null) {
      return null;
    }
    byte[] page = decompress(new ByteBuilder());
    int size = header.getUncompressed_page_size();
    DataPageHeader v1 = header.getData_page_header();
    if (v1 != null) {
      return new DataPageV1(
          BytesInput.from(page, 0, size),
          v1.getNum_values(),
          size,
          null,
          encoding(v1.getRepetition_level_encoding()),
          encoding(v1.getDefinition_level_encoding()),
          encoding(v1.getEncoding()));
    }
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int repetitions = v2.getRepetition_levels_byte_length();
    return DataPageV2.uncompressed(
        v2.getNum_rows(),
        v2.getNum_nulls(),
        v2.getNum_values(),
        BytesInput.from(page, 0, repetitions),
        BytesInput.from(page, repetitions, v2.getDefinition_levels_byte_length()),
        encoding(v2.getEncoding()),
        BytesInput.from(page, levelsLength(v2), size - levelsLength(v2)),
        null);
  }
}
