package io.icefold.app.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Opens the catalog when it is first needed, and tries again after a failure. */
public final class LazyCatalog implements Supplier<Catalog>, AutoCloseable {
  private final Map<String, String> settings;
  private volatile @Nullable Catalog catalog;

  public LazyCatalog(Map<String, String> settings) {
    this.settings = settings;
  }

  @Override
  public synchronized Catalog get() {
    if (catalog == null) {
      catalog = Catalogs.open(settings);
    }
    return catalog;
  }

  /** Does not wait for an attempt to open that hangs. */
  @Override
  public void close() {
    if (catalog instanceof Closeable open) {
      try {
        open.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
