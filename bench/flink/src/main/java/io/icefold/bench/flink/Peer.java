package io.icefold.bench.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.IcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.kafka.common.TopicPartition;

/** Writes topics to existing tables of the same names and of one layout, in a single process. */
public final class Peer {
  private static final String NAMESPACE = "bench";

  private final String bootstrap;
  private final List<String> topics;
  private final String format;
  private final OffsetsInitializer ends;
  private final StreamExecutionEnvironment flink;
  private final CatalogLoader catalog;
  private final Table first;
  private final boolean upsert;
  private final Set<String> equalityColumns = new TreeSet<>();

  private Peer(String[] args) {
    String warehouse = args[0];
    bootstrap = args[1];
    topics = List.of(args[2].split(","));
    format = args[3];
    flink = environment(warehouse, args[4]);
    ends =
        args[5].isEmpty()
            ? OffsetsInitializer.latest()
            : offsets(topics.get(0), args[5].split(","));
    var hadoop = new org.apache.hadoop.conf.Configuration();
    hadoop.set("fs.file.impl", PlainFiles.class.getName());
    Map<String, String> properties =
        Map.of(
            "uri",
            "jdbc:sqlite:" + warehouse + "/catalog.db",
            "jdbc.busy_timeout",
            "30000",
            "warehouse",
            warehouse);
    catalog = CatalogLoader.custom("icefold", properties, hadoop, JdbcCatalog.class.getName());
    first = catalog.loadCatalog().loadTable(TableIdentifier.of(NAMESPACE, topics.get(0)));
    upsert = Boolean.parseBoolean(first.properties().get(TableProperties.UPSERT_ENABLED));
    if (upsert) {
      // The sink demands that partition columns be among them.
      equalityColumns.addAll(first.schema().identifierFieldNames());
      first
          .spec()
          .fields()
          .forEach(field -> equalityColumns.add(first.schema().findColumnName(field.sourceId())));
    }
  }

  /**
   * WAREHOUSE BOOTSTRAP TOPIC,... FORMAT CHECKPOINT_MILLIS END_OFFSET,... (empty for the present
   * end)
   */
  public static void main(String[] args) throws Exception {
    Peer peer = new Peer(args);
    if (peer.topics.size() == 1) {
      peer.writeOne();
    } else {
      peer.writeMany();
    }
    peer.flink.execute();
    System.exit(0);
  }

  private void writeOne() {
    IcebergSink.forRowData(source(rowType(), (topic, row) -> row))
        .tableLoader(TableLoader.fromCatalog(catalog, TableIdentifier.of(NAMESPACE, topics.get(0))))
        .equalityFieldColumns(List.copyOf(equalityColumns))
        .append();
  }

  /** One sink for all tables, and one writer for each, which keeps files few. */
  private void writeMany() {
    Schema schema = first.schema();
    PartitionSpec spec = first.spec();
    Set<String> key = equalityColumns;
    boolean upserts = upsert;
    TypeInformation<Tuple2<String, RowData>> type = Types.TUPLE(Types.STRING, rowType());
    DynamicIcebergSink.forInput(source(type, Tuple2::of))
        .generator(
            (change, out) -> {
              DynamicRecord record =
                  new DynamicRecord(
                      TableIdentifier.of(NAMESPACE, change.f0),
                      SnapshotRef.MAIN_BRANCH,
                      schema,
                      change.f1,
                      spec,
                      DistributionMode.NONE,
                      1);
              record.setUpsertMode(upserts);
              record.setEqualityFields(key);
              out.collect(record);
            })
        .catalogLoader(catalog)
        .cacheMaxSize(2 * topics.size())
        .cacheRefreshMs(60_000)
        .append();
  }

  private TypeInformation<RowData> rowType() {
    return InternalTypeInfo.of(FlinkSchemaUtil.convert(first.schema()));
  }

  private <T> DataStream<T> source(TypeInformation<T> type, Changes.Wrapper<T> wrapper) {
    KafkaSource<T> source =
        KafkaSource.<T>builder()
            .setBootstrapServers(bootstrap)
            .setTopics(topics)
            .setBounded(ends)
            .setDeserializer(new Changes<>(first.schema(), format, upsert, type, wrapper))
            .setProperty("register.consumer.metrics", "false")
            .setProperty("metric.reporters", "")
            .setProperty("max.partition.fetch.bytes", "4194304")
            .setProperty("max.poll.records", "2000")
            .setProperty("receive.buffer.bytes", "-1")
            .build();
    return flink.fromSource(source, WatermarkStrategy.noWatermarks(), "changes");
  }

  private static OffsetsInitializer offsets(String topic, String[] ends) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (String end : ends) {
      offsets.put(new TopicPartition(topic, offsets.size()), Long.valueOf(end));
    }
    return OffsetsInitializer.offsets(offsets);
  }

  private static StreamExecutionEnvironment environment(String warehouse, String checkpointMillis) {
    Map<String, String> settings = new HashMap<>();
    settings.put("execution.checkpointing.interval", checkpointMillis + " ms");
    settings.put("execution.checkpointing.dir", "file://" + warehouse + "/checkpoints");
    settings.put("pipeline.object-reuse", "true");
    settings.put("restart-strategy.type", "disable");
    settings.put("rest.bind-port", "0");
    for (String host :
        "jobmanager.bind-host jobmanager.rpc.address rest.bind-address rest.address taskmanager.bind-host taskmanager.host"
            .split(" ")) {
      settings.put(host, "127.0.0.1");
    }
    return StreamExecutionEnvironment.createLocalEnvironment(
        Runtime.getRuntime().availableProcessors(), Configuration.fromMap(settings));
  }
}
