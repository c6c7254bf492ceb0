package io.icefold.bench.experiments;

import static java.util.Objects.requireNonNull;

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
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.SnapshotSummary;
import picocli.CommandLine.Command;

@Command(
    name = "small-commits",
    description =
        "Nested sensor events in small commits: through icefold, and appended by Spark without compaction.")
public final class SmallCommits extends Experiment {
  private static final int RATE = 2_000;

  @Override
  protected boolean run(Rig rig) throws IOException {
    Workload workload =
        workload(
            "--shape sensor --format schemas --changes inserts --rows 1 --events 1000000 --set mode=append --set commit-interval=1s --rate "
                + RATE);
    try (Live live = new Live(rig, workload)) {
      live.sendUpTo(workload.events, offsets -> {});
      live.finish();
      String name = live.feed().name();
      String plain = name + "_plain";
      List<String> appends = new ArrayList<>();
      appends.add(
          "CREATE TABLE %s AS SELECT * FROM %s LIMIT 0".formatted(Lake.id(plain), Lake.id(name)));
      for (int first = 0; first < workload.events; first += RATE) {
        appends.add(
            "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM %s WHERE id >= %d AND id < %d"
                .formatted(Lake.id(plain), Lake.id(name), first, first + RATE));
      }
      Spark spark = new Spark(rig, live.lake());
      spark.run(appends);
      live.lake().check(Map.of(plain, requireNonNull(live.feed().digests().get(name))));

      Function<String, String> scan = table -> Spark.scan(workload, Lake.id(table).toString());
      Function<String, Spark.Result> results =
          scan.andThen(spark.time(List.of(scan.apply(name), scan.apply(plain))));
      Markdown report = new Markdown("A commit each second", "Data files", "MB", "Scan s");
      for (String table : List.of(name, plain)) {
        report.row(
            table.equals(plain) ? "Without compaction" : "icefold",
            Lake.count(
                live.lake().table(table).currentSnapshot(), SnapshotSummary.TOTAL_DATA_FILES_PROP),
            Figures.megabytes(live.lake().bytes(table)),
            results.apply(table).wall());
      }
      System.out.println(report);
    }
    return true;
  }
}
