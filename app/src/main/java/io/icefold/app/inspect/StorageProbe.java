package io.icefold.app.inspect;

import static java.util.Objects.requireNonNull;

import io.icefold.app.catalog.Catalogs;
import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.FileIO;

/** Writes, reads and deletes one small object where tables go. */
final class StorageProbe {
  private static final byte[] CONTENT = "icefold check\n".getBytes(StandardCharsets.UTF_8);
  private static final Pattern LOCATION = Pattern.compile("/|file:|\\w+://");

  private StorageProbe() {}

  /** Returns the location that works, or nothing when none is known. */
  static Optional<String> run(Map<String, String> catalog, Optional<Table> anyTable) {
    if (anyTable.isPresent()) {
      return Optional.of(probe(anyTable.get().io(), anyTable.get().location()));
    }
    Map<String, String> properties = Catalogs.properties(catalog);
    String warehouse = properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    // Such a catalog gives credentials only with a table, and its warehouse may be a mere name.
    boolean vends =
        properties.keySet().stream()
            .anyMatch("header.X-Iceberg-Access-Delegation"::equalsIgnoreCase);
    if (vends || !LOCATION.matcher(warehouse).lookingAt()) {
      return Optional.empty();
    }
    String io = properties.get(CatalogProperties.FILE_IO_IMPL);
    try (FileIO files = CatalogUtil.loadFileIO(io, properties, null)) {
      return Optional.of(probe(files, warehouse));
    }
  }

  private static String probe(FileIO io, String location) {
    String folder =
        Catalogs.localPath(location).map(StorageProbe::nearestExisting).orElse(location);
    String probe = folder.replaceFirst("/*$", "/") + "icefold-probe-" + UUID.randomUUID();
    try {
      try (OutputStream out = io.newOutputFile(probe).createOrOverwrite()) {
        out.write(CONTENT);
      }
      try (InputStream in = io.newInputFile(probe).newStream()) {
        if (!Arrays.equals(in.readAllBytes(), CONTENT)) {
          throw new IOException("what was written did not come back");
        }
      } finally {
        io.deleteFile(probe);
      }
      return location;
    } catch (IOException | RuntimeException e) {
      if (e instanceof ForbiddenException refusal) {
        throw refusal;
      }
      throw new IcefoldException(
          "Cannot use %s: %s. Check 'warehouse' and this user's permissions."
              .formatted(location, Failures.describe(e)));
    }
  }

  /** So that the probe leaves no folder behind. */
  private static String nearestExisting(String folder) {
    Path path = Path.of(folder).toAbsolutePath();
    while (!Files.exists(path)) {
      path = requireNonNull(path.getParent());
    }
    return path.toString();
  }
}
