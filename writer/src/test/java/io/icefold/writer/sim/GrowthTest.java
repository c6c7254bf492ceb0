package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.compaction.Pace;
import io.icefold.compaction.TableStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("soak")
class GrowthTest {
  private static final int COMMITS = 5000;
  private static final int WINDOW = 1000;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void metadataAndFilesLevelOffOverThousandsOfCommits(int formatVersion) {
    try (World world =
        World.where(
            setup -> {
              setup.formatVersion = formatVersion;
              setup.uncheckedCommits = true;
            })) {
      Instance instance = world.start();
      world.commit(instance, 0, 2000);
      AtomicInteger calls = new AtomicInteger();
      instance.link.onCall = (call, location) -> calls.incrementAndGet();
      Random random = new Random(1);
      List<Map<String, Long>> windows = new ArrayList<>();
      for (int window = 0; window < COMMITS / WINDOW; window++) {
        Map<String, Long> peaks = new TreeMap<>();
        calls.set(0);
        long start = System.nanoTime();
        for (int commit = 0; commit < WINDOW; commit++) {
          random.ints(10, 0, 2000).forEach(key -> world.change(key, key + 1));
          instance.catchUp();
          instance.mirror.fold(1);
          instance.mirror.rewrite(Pace.LIVE);
          instance.mirror.keepHouse();
          world.pass(Duration.ofSeconds(10));
          sizes(world, instance).forEach((name, size) -> peaks.merge(name, size, Math::max));
        }
        peaks.put("calls to catalog and storage", calls.longValue());
        System.out.println(
            peaks + ", " + Duration.ofNanos(System.nanoTime() - start).toMillis() + " ms");
        windows.add(peaks);
      }
      windows
          .get(windows.size() - 1)
          .forEach(
              (name, peak) ->
                  assertThat(peak)
                      .as(name)
                      .isLessThanOrEqualTo(windows.get(0).get(name) * 5 / 4 + 2));
      world.assertMatchesSource();
    }
  }

  private static Map<String, Long> sizes(World world, Instance instance) {
    TableMetadata metadata = world.catalog.metadata();
    TableStats stats = instance.mirror.stats();
    return Map.of(
        "snapshots", (long) metadata.snapshots().size(),
        "manifests", (long) metadata.currentSnapshot().allManifests(world.table().io()).size(),
        "metadata bytes", world.storage.bytes(metadata.metadataFileLocation()),
        "data files", (long) stats.dataFiles(),
        "delete files", (long) stats.positionDeleteFiles() + stats.deletionVectors(),
        "files on storage", (long) world.storage.locations().size());
  }

  @Test
  void backlogOverThousandsOfPartitionsKeepsOneFileOpen() {
    try (World world =
        World.where(
            setup -> {
              setup.partitionBy = List.of("bucket(5000, id)");
              setup.heapBytes = 16 << 20;
              setup.uncheckedCommits = true;
            })) {
      Instance instance = world.start();
      world.commit(instance, 0, 40_000);
      world.commit(instance, 10_000, 20_000);
      instance.settle();

      assertThat(world.stats().dataFiles()).isBetween(4900, 5000);
      assertThat(world.storage.mostOpenForWriting()).isLessThanOrEqualTo(2);
      world.assertMatchesSource();
    }
  }
}
