package io.icefold.app.cli;

import io.icefold.app.catalog.LazyCatalog;
import io.icefold.app.config.Config;
import io.icefold.app.console.ProgressBar;
import io.icefold.app.http.StatusServer;
import io.icefold.common.IcefoldException;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    header = "Write the topics to their tables.",
    description =
        "Joins the consumer group and writes until stopped. SIGTERM or Ctrl-C commits what is buffered and leaves the group. Start it again, here or elsewhere, to share the work.",
    footerHeading = "%nExamples:%n",
    footer = {"  icefold run icefold.yaml", "  icefold run icefold.yaml --until-caught-up"})
final class RunCommand implements Runnable {
  @Mixin ConfigFile file = new ConfigFile();

  @Option(
      names = "--until-caught-up",
      description =
          "Exit once every table has reached the end offsets seen at start and is compacted; with status 1 if a table stopped.")
  boolean untilCaughtUp;

  private volatile boolean signalled;

  @Override
  @SuppressWarnings("try") // The server and the signal handlers work for as long as the block runs.
  public void run() {
    Config config = file.load();
    try (LazyCatalog catalog = new LazyCatalog(config.catalog());
        Ingest ingest = new Ingest(config.ingest(), catalog);
        StopSignals signals = new StopSignals(() -> stop(ingest));
        StatusServer server = serve(config, ingest)) {
      if (untilCaughtUp) {
        catchUp(ingest);
      } else {
        ingest.run();
      }
    }
  }

  private static @Nullable StatusServer serve(Config config, Ingest ingest) {
    if (config.http() == null) {
      return null;
    }
    StatusServer server = StatusServer.start(config.http(), ingest::tables, ingest::health);
    LoggerFactory.getLogger(RunCommand.class).info("The status page is on {}", server.url());
    return server;
  }

  private void stop(Ingest ingest) {
    signalled = true;
    LoggerFactory.getLogger(RunCommand.class).info("Stopping: committing what is buffered");
    ingest.stop();
  }

  private void catchUp(Ingest ingest) {
    boolean sound;
    try (ProgressBar bar = new ProgressBar("Catching up", "records")) {
      bar.follow(() -> showBacklog(bar, ingest.tables()));
      sound = ingest.runUntilCaughtUp();
    }
    if (signalled) {
      throw new IcefoldException("Interrupted before catching up. What was read is committed.");
    }
    if (!sound) {
      throw new IcefoldException(
          ingest.tables().stream()
              .filter(table -> table.state() == TableStatus.State.STOPPED)
              .map(table -> "\n  " + table.table() + ": " + table.problem())
              .collect(Collectors.joining("", "Not every table caught up.", "")));
    }
  }

  private static void showBacklog(ProgressBar bar, List<TableStatus> tables) {
    long done = tables.stream().mapToLong(table -> table.counters().records()).sum();
    bar.update(done, done + tables.stream().mapToLong(TableStatus::lagRecords).sum());
  }
}
