package io.icefold.columns;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Page compression, without Hadoop's codecs and the configuration that they load. */
final class Codecs {
  // A context is costly to make and holds native memory. There are never more of them than pages
  // being worked on at once, however many files are open or threads have come and gone.
  private static final Queue<ZstdCompressCtx> COMPRESSORS = new ConcurrentLinkedQueue<>();
  private static final Queue<ZstdDecompressCtx> DECOMPRESSORS = new ConcurrentLinkedQueue<>();

  private Codecs() {}

  /** Fills {@code into[at, at + size)}. */
  static void decompress(
      CompressionCodecName codec,
      byte[] from,
      int offset,
      int length,
      byte[] into,
      int at,
      int size)
      throws IOException {
    int filled =
        switch (codec) {
          case UNCOMPRESSED -> {
            System.arraycopy(from, offset, into, at, Math.min(length, size));
            yield length;
          }
          case ZSTD -> {
            ZstdDecompressCtx context =
                Objects.requireNonNullElseGet(DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
            try {
              yield context.decompressByteArray(into, at, size, from, offset, length);
            } finally {
              DECOMPRESSORS.add(context);
            }
          }
          case SNAPPY -> new SnappyDecompressor().decompress(from, offset, length, into, at, size);
          case LZ4_RAW -> new Lz4Decompressor().decompress(from, offset, length, into, at, size);
          case GZIP, LZ4 -> {
            InputStream source = new ByteArrayInputStream(from, offset, length);
            try (InputStream in =
                codec == CompressionCodecName.GZIP
                    ? new GZIPInputStream(source, 8192)
                    : new Lz4HadoopStreams().createInputStream(source)) {
              yield in.readNBytes(into, at, size);
            }
          }
          case BROTLI, LZO -> throw new IOException("the " + codec + " codec is not supported");
        };
    if (filled != size) {
      throw new IOException("a page is not of the size that its header gives");
    }
  }

  /** Compresses one file's pages. The level matters to zstd only. */
  static final class PageCompressor implements BytesInputCompressor {
    private final CompressionCodecName codec;
    private final int level;
    private final ByteBuilder scratch = new ByteBuilder();
    private long bytesIn;
    private long bytesOut;

    PageCompressor(CompressionCodecName codec, int level) {
      this.codec = codec;
      this.level = level;
    }

    /** Compressed size over raw size so far, or a guess before the first page. */
    double ratio() {
      return bytesIn == 0 ? 0.4 : (double) bytesOut / bytesIn;
    }

    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      int length = Math.toIntExact(page.size());
      ByteBuffer buffer = page.toInputStream().slice(length);
      byte[] compressed =
          compress(buffer.array(), buffer.arrayOffset() + buffer.position(), length);
      bytesIn += length;
      bytesOut += compressed.length;
      return BytesInput.from(compressed);
    }

    private byte[] compress(byte[] bytes, int offset, int length) throws IOException {
      return switch (codec) {
        case UNCOMPRESSED -> Arrays.copyOfRange(bytes, offset, offset + length);
        case ZSTD -> zstd(bytes, offset, length);
        case SNAPPY -> block(new SnappyCompressor(), bytes, offset, length);
        case LZ4_RAW -> block(new Lz4Compressor(), bytes, offset, length);
        case GZIP -> {
          ByteArrayOutputStream out = new ByteArrayOutputStream();
          try (GZIPOutputStream gzip = new GZIPOutputStream(out, 8192)) {
            gzip.write(bytes, offset, length);
          }
          yield out.toByteArray();
        }
        case BROTLI, LZO, LZ4 -> throw new IllegalArgumentException("Cannot write " + codec);
      };
    }

    private byte[] zstd(byte[] bytes, int offset, int length) {
      byte[] into = scratch.reserve(Zstd.compressBound(length));
      ZstdCompressCtx context =
          Objects.requireNonNullElseGet(COMPRESSORS.poll(), ZstdCompressCtx::new);
      try {
        context.setLevel(level);
        return Arrays.copyOf(
            into, context.compressByteArray(into, 0, into.length, bytes, offset, length));
      } finally {
        COMPRESSORS.add(context);
      }
    }

    private byte[] block(Compressor compressor, byte[] bytes, int offset, int length) {
      byte[] into = scratch.reserve(compressor.maxCompressedLength(length));
      return Arrays.copyOf(into, compressor.compress(bytes, offset, length, into, 0, into.length));
    }

    @Override
    public CompressionCodecName getCodecName() {
      return codec;
    }

    @Override
    public void release() {}
  }
}
