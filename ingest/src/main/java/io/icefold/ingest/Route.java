package io.icefold.ingest;

import io.icefold.writer.TableSettings;
import org.apache.iceberg.catalog.TableIdentifier;

/** A topic, the table that it fills, and that table's settings. */
public record Route(String topic, TableIdentifier table, TableSettings settings) {}
