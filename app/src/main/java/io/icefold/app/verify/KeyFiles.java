package io.icefold.app.verify;

import io.icefold.common.IcefoldException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/**
 * One side's keys, each with its row's fingerprint, on local disk. They are spread by hash, so that
 * any number of them can be matched with the other side's a slice at a time.
 */
final class KeyFiles implements AutoCloseable {
  private static final int FILES = 64;
  private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;
  private static final int BUFFER_BYTES = 1 << 15;

  /** What a hash map takes for an entry, besides the key's characters. */
  private static final int ENTRY_BYTES = 112;

  private final List<FileChannel> files = new ArrayList<>();
  private final List<BufferedOutputStream> outputs = new ArrayList<>();
  private final long[] counts = new long[FILES];
  private final long[] sums = new long[FILES];
  private final AtomicLong size = new AtomicLong();
  private long heapBytes;

  KeyFiles() {
    try {
      for (int i = 0; i < FILES; i++) {
        // On Unix this unlinks the file at once, so not even a kill leaves keys behind.
        FileChannel file =
            FileChannel.open(
                Files.createTempFile("icefold-verify", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        files.add(file);
        outputs.add(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Into how many slices the sides must be cut for one slice of them all to fit the budget. */
  static int slices(long budgetBytes, KeyFiles... sides) {
    long heapBytes = Stream.of(sides).mapToLong(side -> side.heapBytes).sum();
    return FILES * (int) (1 + heapBytes / FILES / budgetBytes);
  }

  void add(String key, long fingerprint) {
    byte[] bytes = key.getBytes(StandardCharsets.UTF_8);
    int file = slice(key, FILES);
    try {
      ByteBuffer entry = ByteBuffer.allocate(HEADER_BYTES + bytes.length);
      outputs.get(file).write(entry.putLong(fingerprint).putInt(bytes.length).put(bytes).array());
    } catch (IOException e) {
      throw failure(e);
    }
    counts[file]++;
    sums[file] += fingerprint;
    heapBytes += ENTRY_BYTES + bytes.length;
    size.setRelease(size.getPlain() + 1);
  }

  /** May be called from any thread. */
  long size() {
    return size.get();
  }

  /** True when both sides have the same rows in this slice; false proves nothing. */
  boolean agrees(KeyFiles other, int slice) {
    int file = slice % FILES;
    return counts[file] == other.counts[file] && sums[file] == other.sums[file];
  }

  /** Yields once each key that was added more than once. */
  void duplicates(long budgetBytes, Consumer<String> consumer) {
    int slices = slices(budgetBytes, this);
    for (int slice = 0; slice < slices; slice++) {
      Map<String, Integer> seen = new HashMap<>((int) (2 * size() / slices));
      forEach(
          slice,
          slices,
          (key, row) -> {
            if (seen.merge(key, 1, Integer::sum) == 2) {
              consumer.accept(key);
            }
          });
    }
  }

  void forEach(int slice, int slices, ObjLongConsumer<String> consumer) {
    int file = slice % FILES;
    try {
      outputs.get(file).flush();
      DataInputStream input =
          new DataInputStream(
              new BufferedInputStream(
                  Channels.newInputStream(files.get(file).position(0)), BUFFER_BYTES));
      ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
      for (long i = 0; i < counts[file]; i++) {
        input.readFully(header.array());
        byte[] bytes = new byte[header.getInt(Long.BYTES)];
        input.readFully(bytes);
        String key = new String(bytes, StandardCharsets.UTF_8);
        if (slice(key, slices) == slice) {
          consumer.accept(key, header.getLong(0));
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      for (FileChannel file : files) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static int slice(String key, int slices) {
    return (int) ((key.hashCode() * 0x9E3779B97F4A7C15L) >>> 33) % slices;
  }

  private static IcefoldException failure(IOException cause) {
    return new IcefoldException(
        "Cannot keep the keys in %s: %s. Make room there, or name another folder with JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
            .formatted(System.getProperty("java.io.tmpdir"), cause),
        cause);
  }
}
