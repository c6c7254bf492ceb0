package io.icefold.app.storage;

import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes, written once and then read: on the heap while small, else in a temporary file
 * without a name, which no crash leaves behind.
 */
final class LocalCopy extends PositionOutputStream {
  static final int MOST_ON_HEAP = 256 << 10;

  /** All bytes, or those that the file has yet to get. */
  private byte[] buffer = new byte[4096];

  private int buffered;

  /** No channel, because interrupting one reader would close it for all. */
  private @Nullable RandomAccessFile file;

  private long length;
  private boolean discarded;

  @Override
  public synchronized long getPos() {
    return length;
  }

  synchronized boolean isOnHeap() {
    return file == null;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int count) throws IOException {
    if (count > MOST_ON_HEAP - buffered) {
      spill().write(bytes, offset, count);
    } else {
      if (buffered + count > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(MOST_ON_HEAP, 2 * (buffered + count)));
      }
      System.arraycopy(bytes, offset, buffer, buffered, count);
      buffered += count;
    }
    length += count;
  }

  private RandomAccessFile spill() throws IOException {
    if (file == null) {
      Path path = Files.createTempFile("icefold-", ".copy");
      file = new RandomAccessFile(path.toFile(), "rw");
      Files.delete(path);
    }
    file.write(buffer, 0, buffered);
    buffered = 0;
    return file;
  }

  /** Ends the writing. */
  synchronized LocalCopy seal() throws IOException {
    if (file != null) {
      spill();
    }
    buffer = Arrays.copyOf(buffer, buffered);
    return this;
  }

  /** Returns false when the bytes are gone. */
  synchronized boolean read(long position, byte[] into, int offset, int count) throws IOException {
    if (position + count > length) {
      throw new EOFException("Reading up to byte " + (position + count) + " of " + length);
    }
    if (file == null) {
      System.arraycopy(buffer, (int) position, into, offset, count);
    } else if (discarded) {
      return false;
    } else {
      file.seek(position);
      file.readFully(into, offset, count);
    }
    return true;
  }

  void writeTo(OutputStream out) throws IOException {
    long total = getPos();
    byte[] chunk = new byte[(int) Math.min(total, MOST_ON_HEAP)];
    for (long position = 0; position < total; position += chunk.length) {
      int count = (int) Math.min(chunk.length, total - position);
      if (!read(position, chunk, 0, count)) {
        throw new IOException("the file was deleted during its upload");
      }
      out.write(chunk, 0, count);
    }
  }

  /** Frees the disk space. */
  synchronized void discard() {
    discarded = true;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
