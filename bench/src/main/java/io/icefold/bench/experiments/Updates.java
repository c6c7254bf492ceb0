package io.icefold.bench.experiments;

import io.icefold.bench.report.Figures;
import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Live;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Spark;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import picocli.CommandLine.Command;

@Command(
    name = "updates",
    description = "10, 500,000 and 5M updates to a large table, in each delete mode.")
public final class Updates extends Experiment {
  private record Burst(int updates, double seconds, double megabytes, String query) {}

  @Override
  protected boolean run(Rig rig) throws IOException {
    Markdown report =
        new Markdown(
            "`deletes`",
            "Updates",
            "Seconds until all can be read",
            "MB written, compaction included",
            "Scan s when first readable");
    for (String mode : List.of("equality", "position", "copy-on-write")) {
      Workload workload =
          workload(
              "--rows 10000000 --events 10000000 --changes updates --set commit-interval=1s --set deletes="
                  + mode);
      try (Live live = new Live(rig, workload)) {
        List<Burst> bursts = new ArrayList<>();
        for (int updates : new int[] {10, (int) (500_000 * scale), (int) (5_000_000 * scale)}) {
          Snapshot base = live.awaitRest();
          double seconds = burst(live, updates);
          String query =
              Spark.scan(workload, Spark.at(live.feed().name(), live.table().currentSnapshot()));
          Snapshot rested = live.awaitRest();
          bursts.add(
              new Burst(updates, seconds, megabytesWritten(live.table(), base, rested), query));
        }
        live.finish();
        Function<String, Spark.Result> scans =
            new Spark(rig, live.lake()).time(bursts.stream().map(Burst::query).toList());
        for (Burst burst : bursts) {
          report.row(
              mode, burst.updates, burst.seconds, burst.megabytes, scans.apply(burst.query).wall());
        }
      }
    }
    System.out.println(report);
    return true;
  }

  private static double megabytesWritten(Table table, Snapshot after, Snapshot upTo) {
    long bytes = 0;
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsBetween(table, upTo.snapshotId(), after.snapshotId())) {
      bytes += Lake.count(snapshot, SnapshotSummary.ADDED_FILE_SIZE_PROP);
    }
    return Figures.megabytes(bytes);
  }
}
