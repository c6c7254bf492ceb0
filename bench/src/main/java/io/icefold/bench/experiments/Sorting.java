package io.icefold.bench.experiments;

import io.icefold.bench.report.Figures;
import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Spark;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Shape;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;

@Command(
    name = "sorting",
    description = "What a filter on 1%% of the customers reads, by the table's order.")
public final class Sorting extends Experiment {
  @Override
  protected boolean run(Rig rig) throws IOException {
    Workload workload = workload("--rows 20000000 --events 20000000");
    Markdown report = new Markdown("Sorted by", "Table MB", "Rows read", "MB read", "Query s");
    Set<String> answers = new HashSet<>();
    try (Feed feed = rig.feed(workload)) {
      feed.sendAll();
      String table = Lake.id(feed.name()).toString();
      int first = Shape.CUSTOMERS / 2;
      String query =
          Spark.scan(workload, table)
              + " WHERE customer_id >= %d AND customer_id < %d"
                  .formatted(first, first + Shape.CUSTOMERS / 100);
      for (String column : List.of("id", "customer_id")) {
        workload.settings.put("sort-by", "[" + column + "]");
        try (Lake lake = rig.lake(feed)) {
          rig.catchUp(lake);
          rig.measure(lake, "compact", table, "--full");
          lake.check(feed.digests());
          Spark.Result result = new Spark(rig, lake).time(List.of(query)).apply(query);
          answers.add(result.answer());
          report.row(
              "`" + column + "`",
              Figures.megabytes(lake.bytes(feed.name())),
              result.rowsRead(),
              Figures.megabytes(result.bytesRead()),
              result.wall());
        }
      }
    }
    System.out.println(report);
    return verdict(answers.size() == 1, "both tables give the same answer");
  }
}
