package io.icefold.deletes;

import io.icefold.common.MemoryBudget;
import java.io.File;

/** What a process remembers of files' contents, across all its tables. */
public record DeleteCaches(KeyLocator locator, Positions positions) implements AutoCloseable {
  private static final long INDEX_DISK_BYTES = 8L << 30;

  public static DeleteCaches within(MemoryBudget budget) {
    long diskBytes =
        Math.min(
            INDEX_DISK_BYTES, new File(System.getProperty("java.io.tmpdir")).getUsableSpace() / 2);
    return new DeleteCaches(
        new KeyLocator(budget.indexBytes(), diskBytes), new Positions(budget.positionBytes()));
  }

  @Override
  public void close() {
    locator.close();
  }
}
