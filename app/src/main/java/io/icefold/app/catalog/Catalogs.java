package io.icefold.app.catalog;

import static java.util.Objects.requireNonNull;

import io.icefold.app.storage.StorageIO;
import io.icefold.common.Failures;
import io.icefold.common.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;

/** Turns the {@code catalog} section into a catalog. */
public final class Catalogs {
  public static final String SQLITE = "jdbc:sqlite:";

  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][\\w+.-]+:.*");

  /** A wrong user or password, a missing database, a missing privilege. */
  private static final Pattern SQL_REFUSAL = Pattern.compile("28...|3D000|42501");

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
      return build(requireNonNull(properties.remove("name")), properties);
    } catch (IOException | RuntimeException e) {
      UnavailableException failure = new UnavailableException(catalog, Failures.describe(e));
      if (isRefusal(e)) {
        failure.initCause(new ForbiddenException("%s", failure.getMessage()));
      }
      throw failure;
    }
  }

  private static Catalog build(String name, Map<String, String> properties) {
    Catalog own =
        switch (properties.getOrDefault("type", "")) {
          case "rest" -> new Rest();
          case "glue" -> Glue.create();
          default -> null;
        };
    if (own == null) {
      return CatalogUtil.buildIcebergCatalog(name, properties, null);
    }
    own.initialize(name, properties);
    return own;
  }

  private static boolean isRefusal(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof NotAuthorizedException
                    || cause instanceof ForbiddenException
                    || (cause instanceof SQLException sql
                        && SQL_REFUSAL.matcher(String.valueOf(sql.getSQLState())).matches()));
  }

  /** The section, over our defaults. The AWS SDK has timeouts of its own; the others have none. */
  public static Map<String, String> properties(Map<String, String> catalog) {
    Map<String, String> properties = new HashMap<>();
    String uri = catalog.getOrDefault("uri", "");
    if (database(catalog).isPresent()) {
      // Lets several processes commit, and engines read meanwhile.
      properties.put("jdbc.journal_mode", "WAL");
      properties.put("jdbc.busy_timeout", "30000");
    } else if (uri.startsWith("jdbc:postgresql:")) {
      properties.put("jdbc.loginTimeout", "10");
      properties.put("jdbc.socketTimeout", "30");
      // A restart or a failover of the server ends sessions with these.
      properties.put("retryable_status_codes", "57P01,57P02,57P03");
    } else if (uri.startsWith("jdbc:mysql:") || uri.startsWith("jdbc:mariadb:")) {
      properties.put("jdbc.connectTimeout", "10000");
      properties.put("jdbc.socketTimeout", "30000");
    }
    properties.put("rest.client.connection-timeout-ms", "5000");
    properties.put("rest.client.socket-timeout-ms", "30000");
    // Iceberg's five retries would hide a fault for half a minute; a table retries by itself.
    properties.put("rest.client.max-retries", "2");
    properties.put("rest-metrics-reporting-enabled", "false");
    // Glue caps the archived versions of a table, and refuses commits at the cap.
    properties.put("glue.skip-archive", "true");
    properties.putAll(catalog);
    properties.put(
        CatalogProperties.FILE_IO_IMPL,
        StorageIO.inPlaceOf(catalog.get(CatalogProperties.FILE_IO_IMPL)));
    Rest.chooseSignIn(properties);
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
