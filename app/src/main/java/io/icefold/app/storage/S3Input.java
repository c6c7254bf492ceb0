package io.icefold.app.storage;

import java.io.IOException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** A file on S3, read from this process's copy while there is one, else by ranges. */
final class S3Input implements InputFile {
  static final long UNKNOWN_LENGTH = -1;

  /** What a reader that asks for a few bytes at a time gets with one request. */
  private static final int WINDOW_BYTES = 1 << 20;

  private final S3Storage storage;
  private final String location;
  private long length;

  S3Input(S3Storage storage, String location, long length) {
    this.storage = storage;
    this.location = location;
    this.length = length;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    return Uploads.SHARED.copy(location) != null || storage.exists(location);
  }

  @Override
  public long getLength() {
    if (length == UNKNOWN_LENGTH) {
      LocalCopy copy = copy();
      length = copy != null ? copy.getPos() : storage.length(location);
    }
    return length;
  }

  @Override
  public SeekableInputStream newStream() {
    return new Stream(copy());
  }

  /** Every commit reads the same few manifests again, so those are fetched whole and kept. */
  private @Nullable LocalCopy copy() {
    LocalCopy copy = Uploads.SHARED.copy(location);
    if (copy == null) {
      copy = LocalCopies.SHARED.get(location);
    }
    if (copy == null && LocalCopies.isMetadata(location)) {
      copy = storage.download(location);
      LocalCopies.SHARED.put(location, copy);
    }
    return copy;
  }

  private final class Stream extends SeekableInputStream implements RangeReadable {
    private final @Nullable LocalCopy copy;
    private byte[] window = new byte[0];
    private long windowStart;
    private long position;

    Stream(@Nullable LocalCopy copy) {
      this.copy = copy;
    }

    private long length() {
      return copy != null ? copy.getPos() : getLength();
    }

    @Override
    public void readFully(long from, byte[] into, int offset, int count) throws IOException {
      if (count > 0 && (copy == null || !copy.read(from, into, offset, count))) {
        storage.read(location, from, into, offset, count);
      }
    }

    @Override
    public int readTail(byte[] into, int offset, int most) throws IOException {
      int count = (int) Math.min(most, length());
      readFully(length() - count, into, offset, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int most) throws IOException {
      if (position >= length()) {
        return most == 0 ? 0 : -1;
      }
      if (position < windowStart || position >= windowStart + window.length) {
        byte[] next = new byte[(int) Math.min(Math.max(most, WINDOW_BYTES), length() - position)];
        readFully(position, next, 0, next.length);
        window = next;
        windowStart = position;
      }
      int start = (int) (position - windowStart);
      int count = Math.min(most, window.length - start);
      System.arraycopy(window, start, into, offset, count);
      position += count;
      return count;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long newPosition) {
      position = newPosition;
    }
  }
}
