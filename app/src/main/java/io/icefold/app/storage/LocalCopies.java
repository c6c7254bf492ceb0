package io.icefold.app.storage;

import io.icefold.common.MemoryBudget;
import java.io.File;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The remote files that this process has lately written, and the metadata that it has read. */
final class LocalCopies {
  private static final long MOST_DISK_BYTES = 2L << 30;
  private static final int MOST_OPEN_FILES = 512;

  /** About what an entry and its location take. */
  private static final int ENTRY_BYTES = 512;

  private static final Pattern UUID_NAME =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}[^/]*\\.(avro|metadata\\.json)$");

  static final LocalCopies SHARED =
      new LocalCopies(
          MemoryBudget.ofThisProcess().fileCopyBytes(),
          Math.min(
              MOST_DISK_BYTES,
              new File(System.getProperty("java.io.tmpdir")).getUsableSpace() / 4));

  private final Shelf heap;
  private final Shelf disk;

  LocalCopies(long heapBytes, long diskBytes) {
    heap = new Shelf(heapBytes, ENTRY_BYTES);
    disk = new Shelf(diskBytes, diskBytes / MOST_OPEN_FILES);
  }

  /**
   * Whether this is a manifest, a manifest list or table metadata, under a name that is never used
   * again.
   */
  static boolean isMetadata(String location) {
    return UUID_NAME.matcher(location).find();
  }

  synchronized @Nullable LocalCopy get(String location) {
    LocalCopy copy = heap.copies.get(location);
    return copy != null ? copy : disk.copies.get(location);
  }

  synchronized void put(String location, LocalCopy copy) {
    remove(location);
    (copy.isOnHeap() ? heap : disk).add(location, copy);
  }

  synchronized void remove(String location) {
    heap.remove(location);
    disk.remove(location);
  }

  /** Drops the least recently used. A cache that goes by frequency would turn new files away. */
  private static final class Shelf {
    final Map<String, LocalCopy> copies = new LinkedHashMap<>(16, 0.75f, true);
    private final long leastWeight;
    private long room;

    Shelf(long bytes, long leastWeight) {
      this.room = bytes;
      this.leastWeight = leastWeight;
    }

    void add(String location, LocalCopy copy) {
      copies.put(location, copy);
      room -= weight(copy);
      while (room < 0) {
        remove(copies.keySet().iterator().next());
      }
    }

    void remove(String location) {
      LocalCopy copy = copies.remove(location);
      if (copy != null) {
        room += weight(copy);
        copy.discard();
      }
    }

    private long weight(LocalCopy copy) {
      return leastWeight + copy.getPos();
    }
  }
}
