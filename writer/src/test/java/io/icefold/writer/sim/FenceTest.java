package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.commit.FencedException;
import io.icefold.commit.Progress;
import io.icefold.common.IcefoldException;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The table, and nothing that a writer remembers, says where reading goes on. */
class FenceTest {
  private final World world = new World(new Setup());
  private final Instance instance = world.start();

  @BeforeEach
  void fill() {
    world.commit(instance, 0, 5);
  }

  @AfterEach
  void close() {
    world.close();
  }

  @Test
  void zombieIsRefusedAndLeavesNoFile() {
    world.database.put(1, "old", 1);
    instance.readAll();
    instance.link.once(Link.Call.COMMIT, "", () -> world.commit(world.start(), 1, 2));

    assertThatThrownBy(instance::commit)
        .isInstanceOf(FencedException.class)
        .hasMessageContaining("offset 5");
    assertThat(world.strays()).allMatch(location -> location.endsWith(".metadata.json"));
    world.assertMatchesSource();
  }

  @Test
  void idleOwnerNoticesARollback() {
    Snapshot earlier = world.table().currentSnapshot();
    world.commit(instance, 3, 8);
    world.otherTool.rollBackTo(earlier);

    assertThatThrownBy(instance::commit).isInstanceOf(FencedException.class);
    instance.catchUp();
    world.assertMatchesSource();
  }

  @Test
  void droppedTableIsBuiltAgain() {
    world.catalog.over(new Link()).dropTable(CatalogServer.NAME, false);
    world.commit(instance, 3, 8);
    world.assertMatchesSource();
  }

  @Test
  void progressOutlivesEverySnapshotOfOurs() {
    world.otherTool.rewriteAll();
    world.otherTool.expireAllBut(1);
    assertThat(world.table().snapshots())
        .noneMatch(snapshot -> Progress.recordedIn(snapshot).isPresent());

    world.commit(world.start(), 3, 8);
    world.assertMatchesSource();
  }

  @Test
  void progressThatCannotBeProvedStopsTheTable() {
    world.otherTool.rewriteAll();
    world.otherTool.rewriteAll();
    world.catalog.onCommit = () -> {};
    world.storage.onDelete = location -> {};
    world.otherTool.expireAllBut(1);

    assertThatThrownBy(world.start()::catchUp)
        .isInstanceOf(IcefoldException.class)
        .hasMessageContaining("icefold resync");
  }

  @Test
  void ownExpiryKeepsTheProgressWhenOthersHaveJustCommitted() {
    world.otherTool.rewriteAll();
    world.otherTool.rewriteAll();
    instance.mirror.keepHouse();

    assertThat(world.table().snapshots()).hasSize(1);
    world.assertMatchesSource();
  }

  @Test
  void rollbackPastAConversionStopsTheTableUntilAResync() {
    Snapshot unconverted = world.table().currentSnapshot();
    world.database.alter(Shape.Step.AMOUNT_TO_TEXT);
    world.commit(instance, 0, 1);
    Runnable checks = world.catalog.onCommit;
    world.catalog.onCommit = () -> {};
    world.otherTool.rollBackTo(unconverted);

    assertThatThrownBy(instance::catchUp)
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll("converted", "icefold resync");
    instance.resync();
    checks.run();
    world.assertMatchesSource();
  }

  @Test
  void topicThatWasMadeAgainStopsTheTable() {
    world.log.changeId();
    assertThatThrownBy(() -> world.commit(instance, 0, 1))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContaining("deleted and made again");
  }

  @Test
  void recordsRemovedUnreadStopTheTable() {
    world.change(0, 5);
    world.log.removeBefore(0, 8);
    assertThatThrownBy(world.start()::catchUp)
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll("offsets 5 to 7", "--accept-gap");
  }

  @Test
  void resyncFencesTheWritersAndNeedsTheWholeTopic() {
    world.change(0, 2);
    instance.readAll();
    world.start().resync();

    assertThatThrownBy(instance::commit).isInstanceOf(FencedException.class);
    assertThat(world.table().refs()).containsOnlyKeys(SnapshotRef.MAIN_BRANCH);
    world.assertMatchesSource();
    world.log.removeBefore(0, 1);
    assertThatThrownBy(instance::resync)
        .isInstanceOf(IcefoldException.class)
        .hasMessageContaining("--force");
  }
}
