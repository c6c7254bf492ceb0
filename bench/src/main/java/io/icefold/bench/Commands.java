package io.icefold.bench;

import static io.icefold.bench.report.Figures.median;

import io.icefold.bench.report.Figures;
import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Child;
import io.icefold.bench.rig.Flink;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Spark;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "commands",
    description =
        "Times status, scan, verify and compact, and Spark's rewrite of the table that Flink leaves.")
final class Commands extends RigCommand {
  @Option(names = "--runs", description = "Runs of each, for the median.")
  int runs = 3;

  @Mixin Workload workload = Workload.parse("--events 5000000");

  private final Markdown report =
      new Markdown("Command", "CPU s", "Wall s", "Data files after, MB");

  @Override
  protected boolean run(Rig rig) throws IOException {
    try (Feed feed = rig.feed(workload);
        Lake ours = rig.lake(feed);
        Lake theirs = rig.lake(feed)) {
      feed.sendAll();
      String name = feed.names().get(0);
      String table = Lake.id(name).toString();
      rig.catchUp(ours);
      ours.check(feed.digests());
      row("`status`", repeat(() -> rig.measure(ours, "status")), null);
      row(
          "`scan --format jsonl`",
          repeat(() -> rig.measure(ours, "scan", table, "--format", "jsonl")),
          null);
      row("`verify`", repeat(() -> rig.measure(ours, "verify", table)), null);

      Flink.start(rig, feed, theirs).finish();
      long left = theirs.table(name).currentSnapshot().snapshotId();
      String rewrite =
          "CALL system.rewrite_data_files(table => '"
              + table
              + "', options => map('rewrite-all', 'true'))";
      List<Child.Cost> compact = new ArrayList<>();
      List<Child.Cost> spark = new ArrayList<>();
      double compactSize = 0;
      double sparkSize = 0;
      for (int run = 0; run < runs; run++) {
        Spark.Result call = new Spark(rig, theirs).run(List.of(rewrite)).get(0);
        spark.add(new Child.Cost(call.cpu(), call.wall(), 0));
        sparkSize = checkAndUndo(theirs, feed, left);
        compact.add(rig.measure(theirs, "compact", table, "--full"));
        compactSize = checkAndUndo(theirs, feed, left);
      }
      row("`compact --full` on Flink's table", compact, compactSize);
      row("Spark's `rewrite_data_files` on it, start-up aside", spark, sparkSize);
      System.out.println(report);
      boolean cheap =
          verdict(
              median(compact, Child.Cost::cpu) <= median(spark, Child.Cost::cpu) / 4,
              "a quarter of Spark's CPU");
      return verdict(compactSize <= 1.1 * sparkSize, "files at most 1.1 times the size of Spark's")
          && cheap;
    }
  }

  /** Returns the data files' megabytes; Spark leaves delete files behind that no longer apply. */
  private static double checkAndUndo(Lake lake, Feed feed, long snapshot) throws IOException {
    lake.check(feed.digests());
    Table table = lake.table(feed.names().get(0));
    long bytes =
        Lake.dataFiles(table, table.currentSnapshot()).stream()
            .mapToLong(DataFile::fileSizeInBytes)
            .sum();
    table.manageSnapshots().rollbackTo(snapshot).commit();
    return Figures.megabytes(bytes);
  }

  private List<Child.Cost> repeat(Supplier<Child.Cost> command) {
    return Stream.generate(command).limit(runs).toList();
  }

  private void row(String title, List<Child.Cost> costs, @Nullable Double megabytes) {
    report.row(title, median(costs, Child.Cost::cpu), median(costs, Child.Cost::wall), megabytes);
  }
}
