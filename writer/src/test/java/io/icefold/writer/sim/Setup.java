package io.icefold.writer.sim;

import io.icefold.compaction.CompactionSettings;
import io.icefold.schemas.SourceRules;
import io.icefold.writer.DeleteMode;
import io.icefold.writer.TableSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.TableProperties;

/** How a test's table, topic and catalog are made. */
final class Setup {
  Shape shape = Shape.keyedBy(Shape.KeyKind.LONG);
  DeleteMode mode = DeleteMode.EQUALITY;
  int formatVersion = 2;
  int partitions = 1;
  List<String> partitionBy = List.of();
  List<String> sortBy = List.of();
  CompactionSettings compaction = CompactionSettings.DEFAULTS;
  CatalogServer.Protocol protocol = CatalogServer.Protocol.SWAP;
  long heapBytes = 256 << 20;
  long seed;

  /** For runs too long to read back after every commit. */
  boolean uncheckedCommits;

  /** Iceberg dates snapshots by the wall clock, so from here they are all past their retention. */
  Instant start = Instant.parse("2200-01-01T00:00:00Z");

  final Map<String, String> properties =
      new TreeMap<>(
          Map.of(
              TableProperties.METADATA_COMPRESSION,
              "none",
              TableProperties.MANIFEST_COMPRESSION,
              "uncompressed"));

  TableSettings settings() {
    return new TableSettings(
        SourceRules.DEFAULTS,
        Duration.ofSeconds(10),
        null,
        mode,
        formatVersion,
        partitionBy,
        sortBy,
        null,
        compaction,
        properties,
        false);
  }

  @Override
  public String toString() {
    return "%s, %s catalog, %s partitions, heap of %s, %s"
        .formatted(shape, protocol, partitions, heapBytes, settings());
  }
}
