package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.commit.FencedException;
import io.icefold.compaction.Pace;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The catalog's reply says little about whether a commit was applied. */
class CommitOutcomeTest {
  static Stream<Arguments> fates() {
    return Stream.of(CatalogServer.Protocol.values())
        .flatMap(
            protocol ->
                Stream.of(
                        Link.Reply.LOST,
                        Link.Reply.FALSE_CONFLICT,
                        Link.Reply.DROPPED,
                        Link.Reply.HELD)
                    .map(reply -> Arguments.of(protocol, reply)));
  }

  @ParameterizedTest
  @MethodSource("fates")
  void batchFoldAndRewriteEachCountOnce(CatalogServer.Protocol protocol, Link.Reply reply) {
    try (World world =
        World.where(
            setup -> {
              setup.protocol = protocol;
              setup.formatVersion = 3;
            })) {
      Instance instance = world.start();
      world.commit(instance, 0, 10);
      int before = world.catalog.commits();

      instance.link.reply(reply);
      world.commit(instance, 0, 2);
      instance.link.reply(reply);
      instance.mirror.fold(1);
      instance.link.reply(reply);
      instance.mirror.rewrite(Pace.FULL);

      assertThat(world.catalog.release()).isFalse();
      assertThat(world.catalog.commits() - before).isEqualTo(3);
      assertThat(world.strays()).allMatch(location -> location.endsWith(".metadata.json"));
      world.assertMatchesSource();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LOST", "FALSE_CONFLICT"})
  void creationThatSeemsToFailIsRecognised(Link.Reply reply) {
    try (World world = new World(new Setup())) {
      Instance instance = world.start();
      instance.link.reply(reply);
      world.commit(instance, 0, 3);
      world.assertMatchesSource();
    }
  }

  @ParameterizedTest
  @EnumSource
  void commitThatArrivesAfterItsWriterGaveUpFindsItsFiles(CatalogServer.Protocol protocol) {
    try (World world =
        World.where(
            setup -> {
              setup.protocol = protocol;
              setup.shape = new Shape(Shape.KeyKind.LONG, true, List.of());
            })) {
      Instance instance = world.start();
      world.commit(instance, 0, 3);
      instance.link.reply(Link.Reply.HELD, Link.Reply.DROPPED, Link.Reply.DROPPED);
      assertThatThrownBy(() -> world.commit(instance, 3, 6))
          .isInstanceOf(CommitStateUnknownException.class);
      instance.readAll();

      assertThat(world.catalog.release()).isTrue();
      assertThatThrownBy(instance::commit).isInstanceOf(FencedException.class);
      assertThat(world.stats().storedRows()).isEqualTo(6);
      world.assertMatchesSource();
    }
  }

  @Test
  void conflictThatLooksLikeAnotherFaultIsRetried() {
    try (World world = World.where(setup -> setup.partitions = 2)) {
      Instance first = world.start(Set.of(0));
      Instance second = world.start(Set.of(1));
      world.commit(first, 0, 4);
      world.database.put(0, "paid", 1);
      first.link.reply(Link.Reply.LOST);
      first.link.once(Link.Call.COMMIT, "", second::catchUp);
      first.catchUp();
      world.assertMatchesSource();
    }
  }

  @Test
  void filesOfACommitThatLandedAndWasRolledBackAndExpiredAreNotCommittedAgain() {
    try (World world = new World(new Setup())) {
      Instance instance = world.start();
      world.commit(instance, 0, 3);
      Snapshot before = world.table().currentSnapshot();
      instance.link.reply(Link.Reply.LOST);
      instance.link.once(
          Link.Call.REPLY,
          "",
          () -> {
            world.otherTool.rollBackTo(before);
            world.otherTool.expireAllBut(1);
          });
      world.commit(instance, 0, 3);
      world.assertMatchesSource();
    }
  }
}
