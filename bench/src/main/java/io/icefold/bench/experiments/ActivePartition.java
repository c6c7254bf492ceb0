package io.icefold.bench.experiments;

import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Live;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Spark;
import io.icefold.bench.workload.Shape;
import io.icefold.bench.workload.Workload;
import io.icefold.compaction.TableStats;
import io.icefold.deletes.SnapshotReader;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import picocli.CommandLine.Command;

@Command(
    name = "active-partition",
    description =
        "Queries on streams that are partitioned by date, with and without the day being written.")
public final class ActivePartition extends Experiment {
  private static final int MOMENTS = 7;
  private static final int DAYS_LOADED = 8;

  private record Queries(Snapshot snapshot, String all, String settled, String filtered) {}

  private final Markdown report =
      new Markdown(
          "Stream",
          "Rows",
          "Scan s",
          "Without the active day s",
          "Ratio",
          "Ratio per row",
          "Filter s",
          "Stored ÷ live");

  @Override
  protected boolean run(Rig rig) throws IOException {
    String common =
        "--shape request --rows 8000000 --events 11000000 --rate 10000 --set partition-by=[order_date] ";
    follow(
        rig,
        "Appends, sorted by address",
        workload(common + "--changes inserts --set mode=append --set sort-by=[address]"),
        "address = '" + Shape.address(1) + "'");
    follow(
        rig,
        "Upserts by a random key",
        workload(common + "--key string"),
        "id >= '8000' AND id < '8001'");
    System.out.println(report);
    return true;
  }

  private void follow(Rig rig, String title, Workload workload, String filter) throws IOException {
    workload.rowsPerDay = Math.max(1, workload.snapshotRows() / DAYS_LOADED);
    try (Live live = new Live(rig, workload)) {
      List<Snapshot> snapshots = live.sample(MOMENTS);
      live.finish();
      Table table = live.table();
      List<Queries> moments = new ArrayList<>();
      for (Snapshot snapshot : snapshots) {
        int active =
            Lake.dataFiles(table, snapshot).stream()
                .mapToInt(file -> file.partition().get(0, Integer.class))
                .max()
                .orElseThrow();
        String all = Spark.scan(workload, Spark.at(live.feed().name(), snapshot));
        moments.add(
            new Queries(
                snapshot,
                all,
                all + " WHERE order_date < DATE '" + LocalDate.ofEpochDay(active) + "'",
                all + " WHERE " + filter));
      }
      Function<String, Spark.Result> results =
          new Spark(rig, live.lake())
              .time(
                  moments.stream()
                      .flatMap(queries -> Stream.of(queries.all, queries.settled, queries.filtered))
                      .toList());
      for (Queries queries : moments) {
        Spark.Result all = results.apply(queries.all);
        Spark.Result settled = results.apply(queries.settled);
        TableStats stats = TableStats.of(new SnapshotReader().read(table, queries.snapshot));
        double ratio = all.wall() / settled.wall();
        report.row(
            title,
            all.rowsRead(),
            all.wall(),
            settled.wall(),
            ratio,
            ratio * settled.rowsRead() / all.rowsRead(),
            results.apply(queries.filtered).wall(),
            (double) stats.storedBytes() / stats.liveBytes());
      }
    }
  }
}
