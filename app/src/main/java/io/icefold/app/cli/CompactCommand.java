package io.icefold.app.cli;

import io.icefold.app.console.Grid;
import io.icefold.app.console.ProgressBar;
import io.icefold.app.console.Text;
import io.icefold.app.inspect.Deployment;
import io.icefold.compaction.Compaction;
import io.icefold.compaction.TableStats;
import io.icefold.ingest.Route;
import io.icefold.schemas.SourceRules;
import io.icefold.writer.TableSettings;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    header = "Compact a table once, whoever wrote it.",
    description =
        "Folds equality deletes, rewrites small and mostly dead files, and expires snapshots. The table need not be under 'tables', and writers may keep running.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold compact icefold.yaml shop.orders",
      "  icefold compact icefold.yaml shop.orders --full"
    })
final class CompactCommand extends TableCommand {
  @Option(
      names = "--full",
      description =
          "Leave no delete file, and clear the stored values of the columns that the table's entry excludes.")
  boolean full;

  @Override
  void run(Deployment deployment, PrintWriter out) {
    Table target = deployment.table(table);
    Optional<TableSettings> entry = deployment.knownRoute(table).map(Route::settings);
    // The defaults' exclusions are no reason to erase values from somebody else's table.
    SourceRules rules = entry.map(TableSettings::source).orElse(SourceRules.DEFAULTS);
    Grid grid = new Grid(List.of("", "DATA", "EQUALITY", "POSITION", "VECTORS", "STORED"));
    grid.add(row("before", TableStats.of(target)));
    try (ProgressBar bar = new ProgressBar("Compacting " + table + ":", "files replaced")) {
      AtomicLong files = new AtomicLong();
      bar.follow(() -> bar.update(files.get(), 0));
      Compaction.runOnce(
          target,
          entry.orElse(deployment.config().defaults()).compaction(),
          full,
          column -> rules.excludeColumns().stream().anyMatch(column::equalsIgnoreCase),
          report -> files.addAndGet(report.filesRemoved()));
    }
    grid.add(row("after", TableStats.of(deployment.table(table))));
    grid.drain().forEach(out::println);
  }

  private static List<String> row(String label, TableStats files) {
    return List.of(
        label,
        Text.count(files.dataFiles()),
        Text.count(files.equalityDeleteFiles()),
        Text.count(files.positionDeleteFiles()),
        Text.count(files.deletionVectors()),
        Text.bytes(files.storedBytes()));
  }
}
