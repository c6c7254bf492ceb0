package io.icefold.writer;

import static java.util.Objects.requireNonNull;

import io.icefold.commit.FencedException;
import io.icefold.commit.Progress;
import io.icefold.common.IcefoldException;
import io.icefold.compaction.ManagedTable;
import io.icefold.compaction.Pace;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can do to a table that has stopped or gone wrong. Running writers notice by
 * themselves.
 */
public final class Recovery {
  /** Where a resync builds. */
  public static final String RESYNC_BRANCH = "icefold-resync";

  private Recovery() {}

  /** Throws what would stop the table before its next record. Changes nothing. */
  public static void checkStart(Mirror mirror, @Nullable Table table) {
    Start.check(mirror, table);
  }

  /** Moves the table past the record that it stopped at. */
  public static void skip(Mirror mirror, int partition, long offset) {
    ChangeLog log = mirror.source().log();
    ChangeLog.Topic topic = log.topic();
    if (mirror.load() == null) {
      Replay.createTable(mirror, Start.of(mirror, null, topic));
    }
    TableWriter writer = new TableWriter(mirror, Set.of(partition));
    if (!writer.hasTable()) {
      throw new IcefoldException(
          "Table "
              + mirror.name()
              + " does not exist yet, and no record of the topic gives its columns, so there is nowhere to record the decision. Try again once a good record has arrived.");
    }
    long next = requireNonNull(writer.offsets().get(partition));
    if (partition >= topic.partitions()
        || next != offset
        || offset >= log.ranges().get(partition).end()) {
      throw new IcefoldException(
          "Table "
              + mirror.name()
              + " is not stopped at "
              + partition
              + ":"
              + offset
              + (partition < topic.partitions() ? "; that partition's next offset is " + next : "")
              + ". Give the partition and offset that the stop message names.");
    }
    writer.skipTo(partition, offset + 1, "records were skipped with 'resume --skip'");
    writer.commitNow();
  }

  /** Moves the table past the records that retention has removed. */
  public static void acceptGap(Mirror mirror) {
    List<ChangeLog.Range> ranges = mirror.source().log().ranges();
    TableWriter writer =
        new TableWriter(
            mirror, IntStream.range(0, ranges.size()).boxed().collect(Collectors.toSet()));
    writer
        .offsets()
        .forEach(
            (partition, offset) -> {
              if (offset < ranges.get(partition).first()) {
                writer.skipTo(
                    partition,
                    ranges.get(partition).first(),
                    "records were removed before they were read");
              }
            });
    if (!writer.hasUncommitted()) {
      throw new IcefoldException(
          "Table "
              + mirror.name()
              + " has no gap to accept: the topic still has every record that it has not read.");
    }
    writer.commitNow();
  }

  /** Records that the table has been found equal to its source. */
  public static void markExact(Mirror mirror) {
    existing(mirror)
        .store()
        .commit(
            draft ->
                draft
                    .base()
                    .progress()
                    .filter(progress -> !progress.inexact().isEmpty())
                    .ifPresent(
                        progress ->
                            draft
                                .record(progress.withInexact(List.of()))
                                .describe("verify", "the rows equal the source's")
                                .stamp()));
  }

  /**
   * Rebuilds the table on a branch, and then makes that the main one.
   *
   * @param branch the same table as {@code main}, on {@link #RESYNC_BRANCH}
   * @param recordsLeft is told now and then
   */
  public static void resync(Mirror main, Mirror branch, boolean force, LongConsumer recordsLeft) {
    ChangeLog log = main.source().log();
    ManagedTable table = existing(main);
    ChangeLog.Topic topic = log.topic();
    Progress first = Start.first(main, topic, new StartFrom.Earliest(), false);
    if (!force && !first.inexact().isEmpty() && !table.files().data().isEmpty()) {
      throw new IcefoldException(
          "Will not rebuild table "
              + main.name()
              + ": retention has removed the start of topic "
              + log.name()
              + ", and with it perhaps rows that the table has. Snapshot the source again, then pass --force.");
    }
    // A new branch starts at the main one's head, and so does one that a failed resync left.
    existing(branch)
        .store()
        .commit(
            draft ->
                draft
                    .record(first.inEpoch(draft.newEpoch()))
                    .describe("resync", "the rebuild begins")
                    .removeAll());
    List<ChangeLog.Range> ranges = log.ranges();
    long[] left = ranges.stream().mapToLong(range -> range.end() - range.first()).toArray();
    for (boolean done = false; !done; ) {
      try {
        Replay.run(
            branch,
            topic.partitions(),
            record -> {
              left[record.partition()] =
                  Math.max(0, ranges.get(record.partition()).end() - record.offset() - 1);
              if (record.offset() % 4096 == 0) {
                recordsLeft.accept(Arrays.stream(left).sum());
              }
              return true;
            });
        done = true;
      } catch (FencedException e) {
        // A truncate or a schema change; the next round goes on from the branch's offsets.
      }
    }
    while (branch.rewrite(Pace.LIVE)) {
      recordsLeft.accept(0);
    }
    table
        .store()
        .commit(
            draft ->
                draft
                    .describe("resync", "the rebuilt rows replace the old")
                    .takeOver(RESYNC_BRANCH));
  }

  private static ManagedTable existing(Mirror mirror) {
    ManagedTable table = mirror.load();
    if (table == null) {
      throw new IcefoldException(
          "Table " + mirror.name() + " does not exist. 'icefold run' creates it.");
    }
    return table;
  }
}
