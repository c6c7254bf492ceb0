package io.icefold.bench.chaos;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;

/**
 * A catalog and an object store that can be made to fail. The end-to-end tests provide it as a
 * service, from their own servers and proxy.
 */
public interface RemoteLake extends Closeable {
  /** Found by {@link java.util.ServiceLoader}. */
  interface Provider {
    RemoteLake start(Path folder) throws IOException;
  }

  /** icefold's {@code catalog} section, which leads through the proxies. */
  Map<String, String> settings();

  /** The same catalog, out of any fault's reach. */
  Catalog catalog();

  /** By name: each begins a fault, and returns what ends it. */
  Map<String, Supplier<Runnable>> faults();
}
