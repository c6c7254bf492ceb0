package io.icefold.bench;

import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Live;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Spark;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description =
        "Times Spark on the snapshots of a live table, and on the same table fully compacted.")
final class Scan extends RigCommand {
  @Option(names = "--moments", description = "How many snapshots to scan.")
  int moments = 13;

  @Mixin Workload workload = Workload.parse("--rows 5000000 --events 6500000 --rate 5000");

  @Override
  protected boolean run(Rig rig) throws IOException {
    try (Live live = new Live(rig, workload)) {
      long start = System.currentTimeMillis();
      List<Snapshot> snapshots = live.sample(moments);
      live.finish();
      rig.measure(live.lake(), "compact", Lake.id(live.feed().name()).toString(), "--full");
      live.lake().check(live.feed().digests());

      Function<Snapshot, String> scan =
          snapshot -> Spark.scan(workload, Spark.at(live.feed().name(), snapshot));
      Snapshot compacted = live.table().currentSnapshot();
      Function<Snapshot, Spark.Result> results =
          scan.andThen(
              new Spark(rig, live.lake())
                  .time(
                      Stream.concat(snapshots.stream(), Stream.of(compacted)).map(scan).toList()));
      double best = results.apply(compacted).wall();
      Markdown report =
          new Markdown(
              "Committed at",
              "Data files",
              "Position deletes",
              "Equality deletes",
              "Scan s",
              "÷ compacted");
      DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
      for (Snapshot snapshot : snapshots) {
        double wall = results.apply(snapshot).wall();
        ratios.accept(wall / best);
        row(report, (snapshot.timestampMillis() - start) / 1000 + " s", snapshot, wall, best);
      }
      row(report, "Compacted", compacted, best, best);
      System.out.printf(
          "%s%nOn average %.2f times, at worst %.2f times.%n",
          report, ratios.getAverage(), ratios.getMax());
      return verdict(
          ratios.getAverage() <= 1.3 && ratios.getMax() <= 2,
          "at most 1.3 times on average, and never over 2");
    }
  }

  private static void row(
      Markdown report, String title, Snapshot snapshot, double wall, double best) {
    report.row(
        title,
        Lake.count(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP),
        Lake.count(snapshot, SnapshotSummary.TOTAL_POS_DELETES_PROP),
        Lake.count(snapshot, SnapshotSummary.TOTAL_EQ_DELETES_PROP),
        wall,
        wall / best);
  }
}
