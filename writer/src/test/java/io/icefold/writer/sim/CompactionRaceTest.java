package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.compaction.Pace;
import io.icefold.writer.DeleteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits land between a rewrite's reading and its own commit. */
class CompactionRaceTest {
  private static final String REWRITTEN = "-merged.parquet";

  private static World world(int formatVersion, DeleteMode mode) {
    return World.where(
        setup -> {
          setup.formatVersion = formatVersion;
          setup.mode = mode;
        });
  }

  private static Instance withTwoFiles(World world) {
    Instance instance = world.start();
    world.commit(instance, 0, 20);
    world.commit(instance, 20, 40);
    return instance;
  }

  private static void rewriteWhile(Instance compactor, Runnable others) {
    compactor.link.once(Link.Call.WRITE, REWRITTEN, others);
    assertThat(compactor.mirror.rewrite(Pace.FULL)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"2, EQUALITY", "3, EQUALITY", "2, POSITION", "3, POSITION"})
  void rewriteThatOutlastsFiveCommitsToItsRowsStillLands(int formatVersion, DeleteMode mode) {
    try (World world = world(formatVersion, mode)) {
      Instance instance = withTwoFiles(world);
      rewriteWhile(
          instance,
          () -> {
            for (int round = 0; round < 5; round++) {
              instance.mirror.fold(1);
              world.database.delete(round);
              world.commit(instance, 30 + round, 31 + round);
            }
          });

      assertThat(world.table().currentSnapshot().summary())
          .containsEntry("icefold.action", "rewrite")
          .containsEntry("deleted-data-files", "2")
          .containsEntry("added-data-files", "1")
          .containsKey("icefold.reason");
      world.assertMatchesSource();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deleteOnlyBatchSurvivesAnotherToolsRewrite(int formatVersion) {
    try (World world = world(formatVersion, DeleteMode.EQUALITY)) {
      Instance instance = withTwoFiles(world);
      world.otherTool.startRewrite(file -> true);
      world.database.delete(1);
      world.commit(instance, 0, 0);
      world.commit(instance, 50, 51);
      world.otherTool.finishRewrite();
      world.assertMatchesSource();
    }
  }

  @Test
  void updatesDoNotFailAnotherToolsRewrite() {
    try (World world = world(2, DeleteMode.EQUALITY)) {
      Instance instance = withTwoFiles(world);
      world.otherTool.startRewrite(file -> true);
      world.database.delete(1);
      world.commit(instance, 2, 3);
      assertThat(world.otherTool.finishRewrite()).isTrue();
      world.assertMatchesSource();
    }
  }

  /** Leaves a third file, of status "paid", whose commit has equality deletes for the first two. */
  private static void moveARow(World world, Instance instance) {
    world.database.put(1, "paid", 1);
    instance.catchUp();
    world.database.put(50, "paid", 1);
    instance.catchUp();
  }

  @Test
  void dataFileThatShieldsEqualityDeletesIsNotRewritten() {
    try (World world = World.where(setup -> setup.partitionBy = List.of("status"))) {
      Instance instance = world.start();
      world.commit(instance, 0, 20);
      world.otherTool.startRewrite(file -> true);
      moveARow(world, instance);
      instance.mirror.rewrite(Pace.FULL);

      assertThat(world.otherTool.finishRewrite()).isTrue();
      world.assertMatchesSource();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeletesThatLostTheirShieldAreCarriedOver(int formatVersion) {
    try (World world = world(formatVersion, DeleteMode.EQUALITY)) {
      Instance instance = withTwoFiles(world);
      rewriteWhile(
          instance,
          () -> {
            moveARow(world, instance);
            world.otherTool.startRewrite(file -> file.recordCount() == 1);
            assertThat(world.otherTool.finishRewrite()).isTrue();
          });

      assertThat(world.table().currentSnapshot().summary())
          .containsEntry("icefold.action", "rewrite");
      world.assertMatchesSource();
    }
  }

  @Test
  void rewriteWhoseSnapshotExpiredBringsNothingBack() {
    try (World world = world(2, DeleteMode.EQUALITY)) {
      Instance instance = withTwoFiles(world);
      rewriteWhile(
          instance,
          () -> {
            world.database.delete(1);
            instance.catchUp();
            world.commit(instance, 2, 3);
            world.otherTool.expireAllBut(1);
          });
      world.assertMatchesSource();
      instance.settle();
      assertThat(world.stats().dataFiles()).isEqualTo(1);
    }
  }

  @Test
  void secondOfTwoCompactorsOnlyWastesItsWork() {
    try (World world = world(3, DeleteMode.EQUALITY)) {
      Instance first = withTwoFiles(world);
      Instance second = world.start();
      second.commit();
      rewriteWhile(first, () -> second.mirror.rewrite(Pace.FULL));

      assertThat(world.stats().dataFiles()).isEqualTo(1);
      assertThat(world.strays()).isEmpty();
      world.assertMatchesSource();
    }
  }

  @Test
  void positionWriterKeepsWhatItResolvedAcrossAConflict() {
    // With so small a heap no index is cached.
    try (World world =
        World.where(
            setup -> {
              setup.mode = DeleteMode.POSITION;
              setup.partitions = 2;
              setup.heapBytes = 4000;
            })) {
      world.commit(world.start(), 0, 20);
      String shared = GenericScan.plan(world.table()).get(0).file().location();
      Instance slow = world.start(Set.of(0));
      List<String> reads = new ArrayList<>();
      slow.link.onCall = (call, location) -> reads.add(call + location);
      slow.link.once(
          Link.Call.COMMIT,
          "",
          () -> {
            world.start(Set.of(1)).catchUp();
            reads.clear();
          });
      world.commit(slow, 0, 2);

      assertThat(reads).contains("COMMIT").doesNotContain("READ" + shared);
      assertThat(world.stats().positionDeleteFiles()).isEqualTo(1);
      world.assertMatchesSource();
    }
  }
}
