package io.icefold.app.cli;

import io.icefold.app.inspect.Deployment;
import io.icefold.app.inspect.StatusReport;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    header = "Show each table's lag, files and size.",
    description =
        "Reads the catalog and Kafka, so it needs no running instance. LAG counts records. DATA, EQUALITY, POSITION and VECTORS count files. At a BOUND of 100%%, writers wait for compaction.",
    footerHeading = "%nExamples:%n",
    footer = {"  icefold status icefold.yaml", "  icefold status icefold.yaml --json"})
final class StatusCommand extends DeploymentCommand {
  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  void run(Deployment deployment, PrintWriter out) {
    StatusReport report = new StatusReport(deployment);
    (json ? List.of(report.json()) : report.lines(Instant.now())).forEach(out::println);
  }
}
