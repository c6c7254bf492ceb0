package io.icefold.commit;

import java.util.function.UnaryOperator;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.metrics.MetricsReporter;

/** One version of a table's metadata, which updates change in memory only. */
final class MemoryOperations implements TableOperations {
  private static final MetricsReporter NO_REPORTS = report -> {};

  private final TableOperations real;
  private final UnaryOperator<String> metadataLocations;
  private TableMetadata metadata;

  MemoryOperations(
      TableOperations real, TableMetadata metadata, UnaryOperator<String> metadataLocations) {
    this.real = real;
    this.metadata = metadata;
    this.metadataLocations = metadataLocations;
  }

  Table asTable(String name) {
    return new BaseTable(this, name, NO_REPORTS);
  }

  @Override
  public TableMetadata current() {
    return metadata;
  }

  @Override
  public TableMetadata refresh() {
    return metadata;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata updated) {
    metadata = updated;
  }

  @Override
  public FileIO io() {
    return real.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return metadataLocations.apply(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(metadata.location(), metadata.properties());
  }
}
