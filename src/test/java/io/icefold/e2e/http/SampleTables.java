package io.icefold.e2e.http;

import io.icefold.compaction.CompactionReport;
import io.icefold.compaction.TableStats;
import io.icefold.writer.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Figures for the status server, as a running instance would give them. */
final class SampleTables {
  static final String HTML_NAME = "shop.<img src=x onerror=document.title=1>\"#&%20\\";
  static final String HTML_ERROR =
      "Column '<script>document.title=2</script><b>x</b>' changed from long to string.";

  private SampleTables() {}

  static TableStatus running(String name) {
    return table(name, TableStatus.State.RUNNING, null);
  }

  static TableStatus stopped() {
    return table(HTML_NAME, TableStatus.State.STOPPED, HTML_ERROR);
  }

  private static TableStatus table(String name, TableStatus.State state, String problem) {
    Instant now = Instant.now();
    return new TableStatus(
        name,
        "db." + name,
        state,
        problem,
        problem == null ? List.of() : List.of(problem),
        false,
        List.of(0, 1),
        1,
        1234,
        Duration.ofMillis(2500),
        now.minusSeconds(3),
        new TableStatus.Counters(
            90_000,
            12,
            Duration.ofMillis(1500),
            80_000,
            700,
            1 << 24,
            11,
            3,
            1 << 22,
            Duration.ZERO,
            0),
        new TableStats(14, 2, 5, 0, 2, 1_000_000, 90_000, 9, 50 << 20, 56 << 20),
        List.of(
            new CompactionReport(
                now,
                "fold",
                "<i>2 commits</i> of equality deletes",
                2,
                1,
                2,
                4096,
                Duration.ofMillis(40))));
  }
}
