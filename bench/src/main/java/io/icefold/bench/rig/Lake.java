package io.icefold.bench.rig;

import io.icefold.app.catalog.Catalogs;
import io.icefold.app.config.Config;
import io.icefold.bench.workload.Digest;
import io.icefold.common.IcefoldException;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** A folder with an icefold configuration and its logs, and the catalog that it names. */
public final class Lake implements AutoCloseable {
  private final Path config;
  private final Catalog catalog;

  public Lake(Path config) {
    this.config = config.toAbsolutePath();
    catalog = Catalogs.open(Config.load(config).catalog());
  }

  public static TableIdentifier id(String table) {
    return TableIdentifier.of(ConfigText.NAMESPACE, table);
  }

  public Path config() {
    return config;
  }

  public Path file(String name) {
    return config.resolveSibling(name);
  }

  public Catalog catalog() {
    return catalog;
  }

  public Table table(String name) {
    return catalog.loadTable(id(name));
  }

  /** Throws unless each table has exactly the rows of its digest. */
  public void check(Map<String, Digest> digests) {
    digests.forEach(
        (name, expected) -> {
          Digest found = Digest.of(table(name));
          if (!found.equals(expected)) {
            throw new IcefoldException(
                "Table %s of %s is wrong: expected %s, found %s."
                    .formatted(name, config, expected, found));
          }
        });
  }

  /** Data and delete files of the current snapshot. */
  public long bytes(String name) {
    return Long.parseLong(
        table(name)
            .currentSnapshot()
            .summary()
            .getOrDefault(SnapshotSummary.TOTAL_FILE_SIZE_PROP, "0"));
  }

  @Override
  public void close() {
    if (catalog instanceof Closeable closeable) {
      try {
        closeable.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
