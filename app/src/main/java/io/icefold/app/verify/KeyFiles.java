package io.icefold.app.verify;

import io.icefold.common.IcefoldException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;

/**
 * One side's keys, each with its row's fingerprint, on local disk. They are spread by hash, so that
 * any number of them can be matched with the other side's a slice at a time.
 */
final class KeyFiles implements AutoCloseable {
  private static final int FILES = 64;
  private static final int BUFFER_BYTES = 1 << 15;

  /** What a hash map takes for an entry, besides the key's characters. */
  private static final int ENTRY_BYTES = 112;

  private final List<FileChannel> files = new ArrayList<>();
  private final List<DataOutputStream> outputs = new ArrayList<>();
  private final long[] counts = new long[FILES];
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
        outputs.add(
            new DataOutputStream(
                new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES)));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Into how many slices two sides must be cut for one slice of both to fit the budget. */
  static int slices(KeyFiles one, KeyFiles other, long budgetBytes) {
    return FILES * (int) (1 + (one.heapBytes + other.heapBytes) / FILES / budgetBytes);
  }

  void add(String key, long fingerprint) {
    byte[] bytes = key.getBytes(StandardCharsets.UTF_8);
    int file = slice(key, FILES);
    try {
      DataOutputStream output = outputs.get(file);
      output.writeLong(fingerprint);
      output.writeInt(bytes.length);
      output.write(bytes);
    } catch (IOException e) {
      throw failure(e);
    }
    counts[file]++;
    heapBytes += ENTRY_BYTES + bytes.length;
    size.setRelease(size.getPlain() + 1);
  }

  /** May be called from any thread. */
  long size() {
    return size.get();
  }

  void forEach(int slice, int slices, ObjLongConsumer<String> consumer) {
    int file = slice % FILES;
    try {
      outputs.get(file).flush();
      DataInputStream input =
          new DataInputStream(
              new BufferedInputStream(
                  Channels.newInputStream(files.get(file).position(0)), BUFFER_BYTES));
      for (long i = 0; i < counts[file]; i++) {
        long fingerprint = input.readLong();
        byte[] bytes = new byte[input.readInt()];
        input.readFully(bytes);
        String key = new String(bytes, StandardCharsets.UTF_8);
        if (slice(key, slices) == slice) {
          consumer.accept(key, fingerprint);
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
