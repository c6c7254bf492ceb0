package io.icefold.ingest;

import io.icefold.common.MemoryBudget;
import io.icefold.compaction.Workspace;
import io.icefold.ingest.decode.DebeziumDecoder;
import io.icefold.ingest.decode.SchemaRegistry;
import io.icefold.writer.ChangeDecoder;
import io.icefold.writer.Mirror;
import io.icefold.writer.Source;
import io.icefold.writer.TableSettings;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Puts a route's parts together. */
final class Mirrors implements AutoCloseable {
  private final Supplier<Catalog> catalog;
  private final Cluster cluster;
  private final Workspace workspace =
      new Workspace(MemoryBudget.ofThisProcess(), InstantSource.system());
  private final @Nullable SchemaRegistry registry;

  Mirrors(IngestSettings settings, Supplier<Catalog> catalog) {
    this.catalog = catalog;
    this.cluster = new Cluster(settings.kafka());
    this.registry =
        settings.schemaRegistry().isEmpty() ? null : new SchemaRegistry(settings.schemaRegistry());
  }

  Mirror of(Route route, String branch) {
    TableSettings settings = route.settings();
    String deadLetterTopic = settings.deadLetterTopic();
    Source source =
        new Source(
            new KafkaLog(cluster, route.topic()),
            decoders(route),
            deadLetterTopic == null ? null : new KafkaDeadLetters(cluster, route, deadLetterTopic));
    return new Mirror(catalog, route.table(), branch, settings, source, workspace);
  }

  Supplier<ChangeDecoder> decoders(Route route) {
    return () -> new DebeziumDecoder(route.settings().source(), registry);
  }

  Cluster cluster() {
    return cluster;
  }

  MemoryBudget memory() {
    return workspace.memory();
  }

  @Override
  public void close() {
    cluster.close();
    workspace.close();
  }
}
