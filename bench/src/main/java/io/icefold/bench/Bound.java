package io.icefold.bench;

import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.ConfigText;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bound",
    description =
        "Drains a backlog with frequent commits, and holds every snapshot against the read bound.")
final class Bound extends RigCommand {
  @Option(
      names = "--config",
      description = "Only examine the tables of this configuration from 'produce'.")
  @Nullable Path config;

  @Option(names = "--writers", description = "With --config: the instances that wrote them.")
  int writers = 1;

  @Mixin Workload workload = Workload.parse("--rows 1000000 --events 10000000");

  private final Markdown report =
      new Markdown(
          "Table",
          "Snapshots",
          "Most equality commits",
          "Most older dead rows %",
          "Most small files",
          "Outside the bound");
  private long outside;

  @Override
  public Integer call() throws IOException {
    if (config == null) {
      return super.call();
    }
    try (Lake lake = new Lake(config)) {
      for (TableIdentifier table : lake.catalog().listTables(Namespace.of(ConfigText.NAMESPACE))) {
        examine(table.toString(), lake.table(table.name()));
      }
    }
    return conclude() ? 0 : 1;
  }

  @Override
  protected boolean run(Rig rig) throws IOException {
    workload.settings.putIfAbsent("commit-interval", "1s");
    try (Feed feed = rig.feed(workload)) {
      feed.sendAll();
      for (String version : List.of("2", "3")) {
        for (String partitions : List.of("[]", "[order_date]")) {
          workload.settings.putAll(Map.of("format-version", version, "partition-by", partitions));
          try (Lake lake = rig.lake(feed)) {
            rig.catchUp(lake);
            lake.check(feed.digests());
            for (String table : feed.names()) {
              examine("v" + version + ", `partition-by: " + partitions + "`", lake.table(table));
            }
          }
        }
      }
    }
    return conclude();
  }

  private void examine(String title, Table table) throws IOException {
    List<Debt> debts = Debt.history(table, writers);
    Debt worst = Debt.worst(debts);
    long over = debts.stream().filter(debt -> !debt.isInsideBound(writers)).count();
    outside += over;
    report.row(
        title,
        debts.size(),
        worst.equalityCommits(),
        100 * worst.deadShare(),
        worst.smallFiles(),
        over);
  }

  private boolean conclude() {
    System.out.println(report);
    return verdict(outside == 0, "every snapshot is inside the read bound");
  }
}
