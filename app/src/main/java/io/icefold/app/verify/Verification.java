package io.icefold.app.verify;

import io.icefold.app.config.ConfigException;
import io.icefold.app.console.ProgressBar;
import io.icefold.app.console.Text;
import io.icefold.common.IcefoldException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks one table. Each side is read once, into keys and fingerprints on local disk; only the keys
 * that then differ are read again.
 */
public final class Verification {
  private static final Logger LOG = LoggerFactory.getLogger(Verification.class);
  private static final int MAX_ATTEMPTS = 3;
  private static final long SLICE_BYTES = 64 << 20;
  private static final long SECOND_LOOK_BYTES = 96 << 20;
  private static final Duration COMMIT_GRACE = Duration.ofSeconds(10);

  private final Table table;
  private final StoredTable stored;
  private final Findings findings;

  /** Ends a comparison whose pairing of columns is out of date. */
  private static final class ColumnsChanged extends IcefoldException {
    private static final long serialVersionUID = 1;

    ColumnsChanged() {
      super("The table's columns keep changing during the comparison. Run verify again later.");
    }
  }

  private Verification(Table table, int limit) {
    this.table = table;
    stored = new StoredTable(table);
    findings = new Findings(limit);
  }

  /**
   * Checks that the files exist and the keys are unique, and compares the rows with the source's if
   * there is one. Lists at most {@code limit} cases.
   */
  public static Findings of(Table table, @Nullable Source source, int limit) {
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          Verification verification = new Verification(table, limit);
          return source == null ? verification.alone() : verification.against(source);
        } catch (ColumnsChanged e) {
          if (attempt == MAX_ATTEMPTS) {
            throw e;
          }
          LOG.info("The table's columns have changed; starting again");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IcefoldException("The verification was interrupted.", e);
    }
  }

  private Findings alone() throws InterruptedException {
    findings.leaveUnproved();
    long storedRows = stored.checkFiles(findings);
    if (stored.key().isEmpty()) {
      findings.note("The table has no key, so only its files are checked.");
    } else if (findings.isClean()) {
      Layout layout = Layout.keyOnly(stored.key());
      try (KeyFiles keys = new KeyFiles()) {
        readTogether(List.of(() -> readTable(layout, keys)), keys::size, storedRows);
        findings.note("Rows in the table: " + Text.count(keys.size()));
      }
    }
    return findings;
  }

  private Findings against(Source source) throws InterruptedException {
    if (table.schema().identifierFieldIds().isEmpty()) {
      throw new ConfigException(
          "This table has no key, so it does not hold one row for each source row, and --source cannot compare it. Leave --source out.");
    }
    try (SourceDatabase database = new SourceDatabase(source.url())) {
      SourceTable origin = SourceTable.choose(database.tables(), source.table(), source.topic());
      Layout layout =
          Layout.pair(
              table.schema(),
              stored.key(),
              database.columns(origin),
              database.dialect(),
              source.settings().source(),
              source.ignoredColumns());
      long storedRows = stored.checkFiles(findings);
      if (!findings.isClean()) {
        return findings;
      }
      layout.notes().forEach(findings::note);
      if (!layout.complete()) {
        findings.leaveUnproved();
      }
      try (KeyFiles inTable = new KeyFiles();
          KeyFiles inSource = new KeyFiles()) {
        readTogether(
            List.of(
                () -> readTable(layout, inTable),
                () -> database.scan(origin, layout, into(inSource, layout))),
            () -> (inTable.size() + inSource.size()) / 2,
            storedRows);
        findings.note("Rows in the table: " + Text.count(inTable.size()));
        findings.note("Rows in the source, " + origin + ": " + Text.count(inSource.size()));
        SecondLook secondLook =
            new SecondLook(
                layout,
                (keys, rows) -> database.lookUp(origin, layout, keys, rows),
                (keys, rows) -> stored.scan(layout, rows),
                catchUp(source),
                findings);
        match(inTable, inSource, layout, secondLook);
      }
    }
    return findings;
  }

  private void match(KeyFiles inTable, KeyFiles inSource, Layout layout, SecondLook secondLook)
      throws InterruptedException {
    // A second look holds three readings of each key: a map entry and a long per column.
    long mostSuspects = SECOND_LOOK_BYTES / (3 * (200 + 8L * layout.columns().size()));
    int slices = KeyFiles.slices(SLICE_BYTES, inTable, inSource);
    Deque<String> suspects = new ArrayDeque<>();
    long unexamined = 0;
    for (int slice = 0; slice < slices; slice++) {
      suspects.addAll(
          KeyMatch.suspects(
              inTable,
              inSource,
              slice,
              slices,
              reporter(Findings.Problem.SOURCE_DUPLICATE, layout)));
      while (suspects.size() >= (slice == slices - 1 ? 1 : mostSuspects)) {
        List<String> some =
            Stream.generate(suspects::remove)
                .limit(Math.min(suspects.size(), mostSuspects))
                .toList();
        if (secondLook.hasFoundDamage()) {
          unexamined += some.size();
        } else {
          LOG.info("Looking again at {}, to tell lag from damage", Text.count(some.size(), "key"));
          secondLook.examine(some);
        }
      }
    }
    if (unexamined > 0) {
      findings.note(
          "Further keys that differed, and were not looked at again: " + Text.count(unexamined));
    }
    if (secondLook.changing() > 0) {
      findings.note(
          "Keys that change too often in the source to be compared: "
              + Text.count(secondLook.changing()));
      findings.leaveUnproved();
    }
  }

  private CatchUp catchUp(Source source) {
    Duration patience = source.settings().commitInterval().multipliedBy(2).plus(COMMIT_GRACE);
    CatchUp kafka = new KafkaCatchUp(source.kafka(), table, source.settle(), patience);
    Schema compared = table.schema();
    return () -> {
      CatchUp.Outcome result = kafka.await();
      if (!table.schema().sameSchema(compared)) {
        throw new ColumnsChanged();
      }
      return result;
    };
  }

  private void readTable(Layout layout, KeyFiles keys) {
    stored.scan(layout, into(keys, layout));
    keys.duplicates(SLICE_BYTES, reporter(Findings.Problem.DUPLICATE, layout));
  }

  private Consumer<String> reporter(Findings.Problem problem, Layout layout) {
    return key -> findings.add(problem, RowKeys.describe(layout, key));
  }

  private static Consumer<@Nullable Object[]> into(KeyFiles keys, Layout layout) {
    return row -> keys.add(RowKeys.of(layout, row), Fingerprints.ofRow(row));
  }

  /** Runs each reading on a thread of its own, and fails as soon as one does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The completion service hands the futures back.
  private static void readTogether(List<Runnable> readings, LongSupplier done, long total)
      throws InterruptedException {
    ExecutorService threads = Executors.newCachedThreadPool();
    CompletionService<Boolean> running = new ExecutorCompletionService<>(threads);
    try (ProgressBar bar = new ProgressBar("Reading", "rows")) {
      readings.forEach(reading -> running.submit(reading, true));
      for (int left = readings.size(); left > 0; ) {
        Future<Boolean> finished = running.poll(100, TimeUnit.MILLISECONDS);
        if (finished != null) {
          finished.get();
          left--;
        }
        bar.update(Math.min(done.getAsLong(), total), total);
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }
}
