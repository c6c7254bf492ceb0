package io.icefold.bench.rig;

import io.icefold.bench.workload.Feed;
import io.icefold.commit.Progress;
import io.icefold.common.IcefoldException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Follows a table as a reader would, by asking the catalog. */
public final class Watcher {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private final Lake lake;
  private final String name;
  private final Runnable checkWriters;
  private @Nullable Table table;

  /** {@code checkWriters} throws when waiting has lost its point. */
  public Watcher(Lake lake, String name, Runnable checkWriters) {
    this.lake = lake;
    this.name = name;
    this.checkWriters = checkWriters;
  }

  /** The next offset of each partition in the current snapshot; empty before the first. */
  public Map<Integer, Long> offsets() {
    if (table != null) {
      table.refresh();
    } else if (lake.catalog().tableExists(Lake.id(name))) {
      table = lake.table(name);
    } else {
      return Map.of();
    }
    return Progress.of(table).map(Progress::offsets).orElse(Map.of());
  }

  /** Returns once the offsets pass the test. */
  public void await(Predicate<Map<Integer, Long>> test) {
    long progressed = System.nanoTime();
    Map<Integer, Long> last = Map.of();
    for (Map<Integer, Long> now = offsets(); !test.test(now); now = offsets()) {
      checkWriters.run();
      if (!now.equals(last)) {
        last = now;
        progressed = System.nanoTime();
      } else if (System.nanoTime() - progressed > PATIENCE.toNanos()) {
        throw new IcefoldException(
            "Table %s has stalled at offsets %s; see the logs beside %s."
                .formatted(name, now, lake.config()));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** Returns once the table has all that the feed has sent. */
  public void awaitEnd(Feed feed) {
    await(offsets -> hasEnd(offsets, feed));
  }

  public boolean hasEnd(Map<Integer, Long> offsets, Feed feed) {
    return feed.ends().entrySet().stream()
        .filter(end -> end.getKey().topic().equals(name))
        .allMatch(end -> offsets.getOrDefault(end.getKey().partition(), 0L) >= end.getValue());
  }
}
