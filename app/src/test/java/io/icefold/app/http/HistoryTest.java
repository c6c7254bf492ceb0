package io.icefold.app.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.compaction.TableStats;
import io.icefold.writer.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private final History history = new History();
  private Instant now = Instant.EPOCH;

  @Test
  void aDayOfSamplesLeavesAboutAnHourInBoundedMemory() {
    while (now.isBefore(Instant.EPOCH.plus(Duration.ofDays(1)))) {
      sample(100 * now.getEpochSecond(), 0);
      assertThat(history.of("t")).hasSizeLessThanOrEqualTo(History.MAX_SAMPLES);
    }

    List<History.Sample> past = history.of("t");
    assertThat(Duration.between(Instant.ofEpochMilli(past.get(0).at()), now).toMinutes())
        .isBetween(55L, 70L);
    assertThat(History.rate(past, past.size() - 1)).isEqualTo(100);
  }

  @Test
  void coarseningKeepsAPeak() {
    for (int i = 0; i < 2 * History.MAX_SAMPLES; i++) {
      sample(0, i == 7 ? 5000 : 0);
    }

    assertThat(history.of("t")).extracting(History.Sample::lag).containsOnlyOnce(5000f);
  }

  @Test
  void aTableThatLeavesIsForgotten() {
    sample(0, 0);
    history.add(now, List.of());

    assertThat(history.of("t")).isEmpty();
  }

  private void sample(long records, long lag) {
    TableStatus.Counters counters =
        new TableStatus.Counters(records, 0, Duration.ZERO, 0, 0, 0, 0, 0, 0, Duration.ZERO, 0);
    TableStatus table =
        new TableStatus(
            "t",
            "topic",
            TableStatus.State.RUNNING,
            null,
            List.of(),
            false,
            List.of(0),
            1,
            lag,
            Duration.ZERO,
            null,
            counters,
            TableStats.EMPTY,
            List.of());
    now = now.plus(history.add(now, List.of(table)));
  }
}
