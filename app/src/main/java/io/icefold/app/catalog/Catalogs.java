package io.icefold.app.catalog;

import io.icefold.columns.LocalFileIO;
import io.icefold.common.Failures;
import io.icefold.common.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;

/** Turns the {@code catalog} section into a catalog. */
public final class Catalogs {
  public static final String SQLITE = "jdbc:sqlite:";

  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][\\w+.-]+:.*");

  /** The catalog did not open. That may pass, so it is no {@link IcefoldException}. */
  public static final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Takes no cause, because drivers quote their URL, password included. */
    public UnavailableException(Map<String, String> catalog, String reason) {
      super(
          "Cannot open the catalog %s: %s. Check the 'catalog' section and that it is reachable."
              .formatted(describe(catalog), reason));
    }
  }

  private Catalogs() {}

  public static Catalog open(Map<String, String> catalog) {
    Map<String, String> properties = properties(catalog);
    try {
      Optional<Path> database = database(catalog);
      if (database.isPresent()) {
        Files.createDirectories(database.get().getParent());
      }
      return CatalogUtil.buildIcebergCatalog(properties.remove("name"), properties, null);
    } catch (IOException | RuntimeException e) {
      throw new UnavailableException(catalog, Failures.describe(e));
    }
  }

  /** The section, over our defaults. */
  public static Map<String, String> properties(Map<String, String> catalog) {
    Map<String, String> properties = new HashMap<>();
    if (database(catalog).isPresent()) {
      // Lets several processes commit, and engines read meanwhile.
      properties.put("jdbc.journal_mode", "WAL");
      properties.put("jdbc.busy_timeout", "30000");
    }
    properties.put("rest.client.connection-timeout-ms", "5000");
    if (!"glue".equals(catalog.get("type"))
        && localPath(catalog.getOrDefault("warehouse", "")).isPresent()) {
      properties.put(CatalogProperties.FILE_IO_IMPL, LocalFileIO.class.getName());
    }
    properties.putAll(catalog);
    return properties;
  }

  /** Its name and address, without secrets. */
  public static String describe(Map<String, String> catalog) {
    String kind = catalog.getOrDefault("type", catalog.getOrDefault("catalog-impl", ""));
    String address = catalog.getOrDefault("uri", kind).replaceFirst("[?;].*", "");
    return "'" + catalog.get("name") + "' at " + Secrets.mask(address);
  }

  /** The file of a SQLite catalog. */
  public static Optional<Path> database(Map<String, String> catalog) {
    return sqliteFile(catalog.getOrDefault("uri", "")).map(file -> Path.of(file).toAbsolutePath());
  }

  /** The path in a SQLite URL; empty for any other URL, and for a database in memory. */
  public static Optional<String> sqliteFile(String uri) {
    return uri.startsWith(SQLITE)
        ? localPath(uri.substring(SQLITE.length()).replaceFirst("\\?.*", ""))
            .filter(path -> !path.isEmpty() && !path.startsWith(":"))
        : Optional.empty();
  }

  /** The path of a location on local disk. */
  public static Optional<String> localPath(String location) {
    if (location.startsWith("file:")) {
      return Optional.of(location.replaceFirst("file:(//)?", ""));
    }
    return SCHEME.matcher(location).matches() ? Optional.empty() : Optional.of(location);
  }
}
