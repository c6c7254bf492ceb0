package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.ParquetSink;
import io.icefold.commit.Draft;
import io.icefold.commit.FileChanges;
import io.icefold.commit.FileName;
import io.icefold.commit.Job;
import io.icefold.deletes.SnapshotFiles;
import io.icefold.deletes.StoredFile;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileContent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's compaction, a commit at a time. A fold, a rewrite and the writer may each run on a
 * thread of their own.
 */
public final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);

  private final ManagedTable table;
  private final CompactionSettings settings;
  private final Consumer<CompactionReport> reports;
  private final InstantSource clock;
  private final Planner planner = new Planner();
  private final Housekeeping housekeeping;
  private final Object rewriting = new Object();
  private volatile Set<String> beingRewritten = Set.of();

  public Compactor(
      ManagedTable table, CompactionSettings settings, Consumer<CompactionReport> reports) {
    this.table = table;
    this.settings = settings;
    this.reports = reports;
    this.clock = table.workspace().clock();
    this.housekeeping = new Housekeeping(table, settings, reports);
  }

  public Housekeeping housekeeping() {
    return housekeeping;
  }

  /** Folds whatever the table was last seen to have. Returns whether it committed. */
  public boolean fold() {
    if (!table.files().hasUnfolded()) {
      return false;
    }
    Instant start = clock.instant();
    try (Job job = table.store().newJob()) {
      Fold fold = new Fold(table.caches(), job, location -> beingRewritten.contains(location));
      // Does the heavy part before the commit holds up the others.
      table.workspace().asFlush(() -> fold.on(table.files()));
      return commit(
          job,
          start,
          "fold",
          draft -> {
            SnapshotFiles files = table.files(draft.base());
            int count = files.equalityDeletes().size();
            String reason =
                count + (count == 1 ? " equality delete file" : " equality delete files");
            FileChanges changes = fold.on(files);
            if (changes.removedCount() > 0) {
              draft.describe("fold", reason).change(changes);
            }
            return new Outcome(reason, changes);
          });
    }
  }

  /** Makes the most rewarding rewrite, if any is due. Returns whether there was one to try. */
  public boolean rewrite(Pace pace) {
    return rewrite(pace, Map.of(), true, this::isDueForPurge);
  }

  /** Leaves the table without delete files. */
  public void removeDeletes() {
    do {
      fold();
    } while (rewrite(Pace.BACKLOG, Map.of(), true, file -> !file.positionDeletes().isEmpty()));
  }

  boolean rewrite(
      Pace pace, Map<Integer, Reshape.Feed> feeds, boolean indexed, Predicate<StoredFile> mustGo) {
    synchronized (rewriting) {
      Instant start = clock.instant();
      SnapshotFiles planned = table.files();
      Planner.Plan plan = planner.next(planned, pace, start, mustGo);
      if (plan == null) {
        return false;
      }
      beingRewritten =
          plan.groups().stream()
              .flatMap(List::stream)
              .map(StoredFile::location)
              .collect(Collectors.toSet());
      ParquetSink.Effort effort =
          plan.lasting() ? ParquetSink.Effort.SMALL : ParquetSink.Effort.FAST;
      try (Job job = table.store().newJob();
          Rewrite rewrite = new Rewrite(planned, table.caches(), job);
          Rewriter rewriter =
              new Rewriter(
                  planned.table(), table.workspace(), job, new Reshape(feeds), effort, indexed)) {
        rewrite.write(rewriter, plan.groups());
        commit(job, start, "rewrite", draft -> replace(draft, rewrite, plan.reason()));
        return true;
      } finally {
        beingRewritten = Set.of();
      }
    }
  }

  private Outcome replace(Draft draft, Rewrite rewrite, String reason) {
    FileChanges changes = rewrite.on(draft.base(), table.files(draft.base()));
    if (!changes.removedData().isEmpty()) {
      draft.describe("rewrite", reason).replace(changes, rewrite.sequenceNumber());
    }
    return new Outcome(reason, changes);
  }

  /** No record says when a row died, but it was after its file was written. */
  private boolean isDueForPurge(StoredFile file) {
    Duration within = settings.purgeDeletedWithin();
    if (within == null || file.positionDeletes().isEmpty()) {
      return false;
    }
    FileName name = FileName.parse(file.location());
    Duration slack = within.minus(housekeeping.history());
    return name == null || name.startedMillis() < clock.millis() - slack.toMillis() / 2;
  }

  private record Outcome(String reason, FileChanges changes) {}

  private boolean commit(Job job, Instant start, String action, Function<Draft, Outcome> edit) {
    AtomicReference<Outcome> last = new AtomicReference<>();
    if (!table.store().commit(job, draft -> last.set(edit.apply(draft)))) {
      return false;
    }
    Outcome outcome = requireNonNull(last.get());
    FileChanges changes = outcome.changes();
    int folded =
        (int)
            changes.removedDeletes().stream()
                .filter(file -> file.content() == FileContent.EQUALITY_DELETES)
                .count();
    CompactionReport report =
        new CompactionReport(
            clock.instant(),
            action,
            outcome.reason(),
            changes.removedCount(),
            changes.addedCount(),
            folded,
            changes.addedBytes(),
            Duration.between(start, clock.instant()));
    LOG.debug("{}: {}", table.files().table().name(), report);
    reports.accept(report);
    return true;
  }
}
