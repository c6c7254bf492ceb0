package io.icefold.deletes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed memory that lives in a nameless temporary file when it is large, so that it takes no heap
 * and no crash leaves it behind. It must not be touched once closed.
 */
public final class Scratch implements AutoCloseable {
  private static final int MOST_ON_HEAP = 256 << 10;

  private final ByteBuffer buffer;
  private final @Nullable FileChannel file;

  private Scratch(ByteBuffer buffer, @Nullable FileChannel file) {
    this.buffer = buffer.order(ByteOrder.nativeOrder());
    this.file = file;
  }

  public static Scratch allocate(long bytes) {
    if (bytes <= MOST_ON_HEAP) {
      return new Scratch(ByteBuffer.allocate((int) bytes), null);
    }
    try {
      FileChannel file =
          FileChannel.open(
              Files.createTempFile("icefold-", ".scratch"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      try {
        return new Scratch(file.map(FileChannel.MapMode.READ_WRITE, 0, bytes), file);
      } catch (IOException | RuntimeException e) {
        file.close();
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot use the temporary folder (java.io.tmpdir)", e);
    }
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  boolean isOnHeap() {
    return file == null;
  }

  @Override
  public void close() {
    if (file != null) {
      try (file) {
        // The mapping lasts until it is collected; this frees its disk space now.
        file.truncate(0);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
