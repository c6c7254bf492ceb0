package io.icefold.bench;

import static io.icefold.bench.report.Figures.median;

import io.icefold.bench.report.BarChart;
import io.icefold.bench.report.Figures;
import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Child;
import io.icefold.bench.rig.Flink;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Watcher;
import io.icefold.bench.workload.Digest;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Workload;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "matrix", description = "Runs icefold and a tuned Flink job on the same topics.")
final class Matrix extends RigCommand {
  private enum Writer {
    ICEFOLD,
    FLINK
  }

  private record Run(Child.Cost cost, long bytes) {}

  @Parameters(
      paramLabel = "CELL",
      description = "Names from bench/cells.txt; all when none is given.")
  List<String> cells = new ArrayList<>();

  @Option(names = "--scale", split = ",", description = "Sizes, as shares of each cell's events.")
  List<Double> scales = List.of(0.1, 1.0);

  @Option(names = "--runs", description = "Runs of each writer, for the median.")
  int runs = 3;

  @Option(
      names = "--with",
      description = "Workload options for every cell, such as --with='--seed 7'.")
  String with = "";

  @Option(names = "--no-flink", description = "Run icefold only.")
  boolean noFlink;

  @Option(names = "--out", description = "The folder for matrix.md and matrix.svg.")
  Path out = Rig.ROOT.resolve("bench/target/results");

  private final Markdown table =
      new Markdown(
          "Workload",
          "Events",
          "icefold events per CPU s",
          "icefold CPU s",
          "Flink CPU s",
          "Flink ÷ icefold",
          "icefold wall s",
          "Flink wall s",
          "icefold MB",
          "Flink MB",
          "Other load");
  private final BarChart chart = new BarChart();
  private final List<String> failures = new ArrayList<>();

  @Override
  protected boolean run(Rig rig) throws IOException {
    for (Cell cell : Cell.named(cells)) {
      for (double scale : scales) {
        compare(rig, cell, scale);
        save();
      }
    }
    System.out.println(table);
    return verdict(failures.isEmpty(), "every run left the right rows");
  }

  private void compare(Rig rig, Cell cell, double scale) throws IOException {
    Workload workload = Workload.parse(cell.options() + " " + with).scale(scale);
    List<Run> ours = new ArrayList<>();
    List<Run> theirs = new ArrayList<>();
    try (Feed backlog = rig.feed(workload)) {
      if (workload.rate == 0) {
        backlog.sendAll();
      }
      Map<String, Digest> digests = backlog.digests();
      for (Writer writer : turns(workload)) {
        try {
          Run run =
              workload.rate == 0
                  ? drain(rig, writer, backlog, digests)
                  : follow(rig, writer, workload);
          System.err.printf(
              "%s, %,d events, %s: %.1f CPU s, %.1f s%n",
              cell.name(), workload.events, writer, run.cost.cpu(), run.cost.wall());
          (writer == Writer.ICEFOLD ? ours : theirs).add(run);
        } catch (IcefoldException e) {
          failures.add("%s failed on %s: %s".formatted(writer, cell.name(), e.getMessage()));
          System.err.println(failures.get(failures.size() - 1));
        }
      }
      rig.discard(backlog);
    }
    // One wrong table voids a writer's other runs too.
    if (ours.size() == runs) {
      report(
          cell,
          workload,
          ours,
          theirs.size() == runs ? theirs : List.of(),
          scale == Collections.max(scales));
    }
  }

  /** The writers alternate, so that a drift of the machine touches both. */
  private List<Writer> turns(Workload workload) {
    List<Writer> round =
        noFlink || !Flink.canRun(workload) ? List.of(Writer.ICEFOLD) : List.of(Writer.values());
    return Collections.nCopies(runs, round).stream().flatMap(List::stream).toList();
  }

  private static Run drain(Rig rig, Writer writer, Feed feed, Map<String, Digest> digests)
      throws IOException {
    try (Lake lake = rig.lake(feed)) {
      Child.Cost cost =
          writer == Writer.ICEFOLD ? rig.catchUp(lake) : Flink.start(rig, feed, lake).finish();
      return checked(rig, lake, cost, digests);
    }
  }

  /** The changes arrive while the writer runs. */
  private static Run follow(Rig rig, Writer writer, Workload workload) throws IOException {
    try (Feed feed = rig.feed(workload);
        Lake lake = rig.lake(feed)) {
      feed.sendSnapshot();
      try (Child child =
          writer == Writer.ICEFOLD ? rig.start(lake) : Flink.start(rig, feed, lake)) {
        feed.sendAll();
        if (writer == Writer.ICEFOLD) {
          feed.names().forEach(name -> new Watcher(lake, name, child::requireAlive).awaitEnd(feed));
        }
        Child.Cost cost = writer == Writer.ICEFOLD ? child.stop() : child.finish();
        rig.discard(feed);
        return checked(rig, lake, cost, feed.digests());
      }
    }
  }

  private static Run checked(Rig rig, Lake lake, Child.Cost cost, Map<String, Digest> digests)
      throws IOException {
    lake.check(digests);
    Run run = new Run(cost, digests.keySet().stream().mapToLong(lake::bytes).sum());
    rig.discard(lake);
    return run;
  }

  private void report(
      Cell cell, Workload workload, List<Run> ours, List<Run> theirs, boolean charted) {
    boolean peer = !theirs.isEmpty();
    double cpu = median(ours, run -> run.cost.cpu());
    double peerCpu = peer ? median(theirs, run -> run.cost.cpu()) : Double.NaN;
    double otherCores =
        Stream.concat(ours.stream(), theirs.stream())
            .mapToDouble(run -> run.cost.foreignCpu() / run.cost.wall())
            .max()
            .orElseThrow();
    table.row(
        cell.title(),
        workload.events,
        workload.events / cpu,
        cpu,
        peer ? peerCpu : null,
        peer ? peerCpu / cpu : null,
        median(ours, run -> run.cost.wall()),
        peer ? median(theirs, run -> run.cost.wall()) : null,
        median(ours, run -> Figures.megabytes(run.bytes)),
        peer ? median(theirs, run -> Figures.megabytes(run.bytes)) : null,
        Math.round(100 * otherCores) + "%");
    if (peer && charted) {
      chart.add(cell.title(), workload.events / cpu, workload.events / peerCpu);
    }
  }

  /** After each cell, so that an interrupted matrix leaves what it has. */
  private void save() throws IOException {
    Files.createDirectories(out);
    String notes =
        failures.stream().map(failure -> "- " + failure + "\n").collect(Collectors.joining());
    Files.writeString(
        out.resolve("matrix.md"),
        "%s\nMedians of %d, on %s.\n\n%s".formatted(table, runs, Figures.machine(), notes));
    Files.writeString(
        out.resolve("matrix.svg"),
        chart.svg("Change events per CPU-second", "icefold", "Flink, tuned, without compaction"));
  }
}
