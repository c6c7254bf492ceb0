package io.icefold.app.cli;

import io.icefold.app.config.ConfigException;
import io.icefold.app.inspect.Deployment;
import io.icefold.app.inspect.RowPrinter;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    header = "Print a table's rows.",
    description =
        "Reads the current snapshot of any table in the catalog, with all deletes applied.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold scan icefold.yaml shop.orders --limit 10",
      "  icefold scan icefold.yaml shop.orders --format jsonl"
    })
final class ScanCommand extends TableCommand {
  @Option(names = "--limit", paramLabel = "N", description = "Stop after N rows. Default: all.")
  long limit = Long.MAX_VALUE;

  @Option(names = "--format", paramLabel = "table|jsonl", description = "Default: table.")
  RowPrinter.Format format = RowPrinter.Format.TABLE;

  @Override
  void run(Deployment deployment, PrintWriter out) {
    if (limit < 0) {
      throw new ConfigException("--limit cannot be negative. Leave it out for all rows.");
    }
    new RowPrinter(format, limit, out).print(deployment.table(table));
  }
}
