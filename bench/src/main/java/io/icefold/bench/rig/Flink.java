package io.icefold.bench.rig;

import io.icefold.app.config.Config;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Shape;
import io.icefold.bench.workload.Workload;
import io.icefold.writer.TableLayout;
import io.icefold.writer.TableSettings;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The tuned Flink job of {@code bench/flink}, on the same topics and kind of catalog as icefold.
 */
public final class Flink {
  private static final Set<String> SETTINGS =
      Set.of("commit-interval", "format-version", "mode", "partition-by");

  private Flink() {}

  /**
   * Its sink has one delete mode and does not sort; the job reads flat rows, and would store a
   * placeholder as the value.
   */
  public static boolean canRun(Workload workload) {
    return !workload.placeholders
        && workload.shape != Shape.SENSOR
        && SETTINGS.containsAll(workload.settings.keySet());
  }

  /** Creates the tables, and starts a job that ends by itself with the workload. */
  public static Child start(Rig rig, Feed feed, Lake lake) {
    Workload workload = feed.workload();
    TableSettings settings =
        Config.load(lake.config()).routes().resolve(Set.copyOf(feed.names())).get(0).settings();
    List<NestedField> columns = workload.rowType().fields();
    Set<Integer> key =
        columns.stream()
            .filter(NestedField::isRequired)
            .map(NestedField::fieldId)
            .collect(Collectors.toSet());
    Schema schema = new Schema(columns, workload.appends() ? Set.of() : key);
    ((SupportsNamespaces) lake.catalog()).createNamespace(Namespace.of(ConfigText.NAMESPACE));
    for (String name : feed.names()) {
      lake.catalog()
          .buildTable(Lake.id(name), schema)
          .withPartitionSpec(TableLayout.spec(schema, settings.partitionBy()))
          .withProperty(
              TableProperties.FORMAT_VERSION, workload.settings.getOrDefault("format-version", "2"))
          .withProperty(TableProperties.UPSERT_ENABLED, String.valueOf(!workload.appends()))
          .create();
    }
    String ends =
        workload.rate == 0
            ? ""
            : LongStream.of(feed.finalEnds(rig.registry()))
                .mapToObj(Long::toString)
                .collect(Collectors.joining(","));
    List<String> arguments =
        List.of(
            rig.bootstrap(),
            String.join(",", feed.names()),
            workload.format.name(),
            String.valueOf(settings.commitInterval().toMillis()),
            ends);
    return new Child(rig.peer("flink", lake, arguments), lake.file("flink.log"));
  }
}
