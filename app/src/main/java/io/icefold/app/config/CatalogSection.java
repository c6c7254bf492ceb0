package io.icefold.app.config;

import io.icefold.app.catalog.Catalogs;
import io.icefold.app.console.Text;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Completes the {@code catalog} section: its name, its type and absolute paths. */
final class CatalogSection {
  private static final List<String> COMMON_KEYS =
      List.of("name", "type", "uri", "warehouse", "catalog-impl", "io-impl", "credential");

  private CatalogSection() {}

  static Map<String, String> read(YamlFile file, Optional<Setting> section) {
    Map<String, Setting> settings = section.map(Setting::flattened).orElse(Map.of());
    Map<String, String> catalog = new LinkedHashMap<>();
    for (Setting setting : settings.values()) {
      String key = setting.key();
      if (!COMMON_KEYS.contains(key)) {
        if (Text.isNearMiss(key, COMMON_KEYS) || Config.isOwnKey(key)) {
          throw Section.unknown(setting, COMMON_KEYS);
        }
        catalog.put(key, setting.joined());
      } else if (!setting.isBlank()) {
        catalog.put(
            key,
            key.equals("type") ? setting.oneOf(List.of("jdbc", "rest", "glue")) : setting.text());
      }
    }
    catalog.putIfAbsent("name", "icefold");
    Function<String, ConfigException> error = problem -> section.orElseThrow().error(problem);
    if (catalog.containsKey("catalog-impl")) {
      if (catalog.containsKey("type")) {
        throw error.apply("has both 'type' and 'catalog-impl'. Keep one.");
      }
      return catalog;
    }
    boolean web = catalog.getOrDefault("uri", "").matches("(?i)https?://.+");
    String type = catalog.computeIfAbsent("type", key -> web ? "rest" : "jdbc");
    if (type.equals("rest") && !web) {
      throw error.apply("of type rest needs a 'uri' that starts with http:// or https://.");
    }
    if (type.equals("jdbc")) {
      completeJdbc(file, catalog, error);
    }
    return catalog;
  }

  private static void completeJdbc(
      YamlFile file, Map<String, String> catalog, Function<String, ConfigException> error) {
    String warehouse = catalog.getOrDefault("warehouse", "warehouse");
    Optional<Path> folder = Catalogs.localPath(warehouse).map(file::resolve);
    if (folder.isPresent() && !warehouse.startsWith("file:/")) {
      catalog.put("warehouse", folder.get().toString());
    }
    String uri = catalog.get("uri");
    if (uri == null) {
      Path home =
          folder.orElseThrow(
              () -> error.apply("needs a 'uri', such as jdbc:postgresql://db/iceberg."));
      catalog.put("uri", Catalogs.SQLITE + home.resolve("catalog.db"));
    } else if (!uri.startsWith("jdbc:")) {
      throw error.apply("of type jdbc needs a 'uri' that starts with jdbc:.");
    } else if (uri.startsWith(Catalogs.SQLITE)) {
      String database =
          Catalogs.sqliteFile(uri)
              .orElseThrow(() -> error.apply("needs a file in its 'uri': jdbc:sqlite:catalog.db."));
      String options = uri.contains("?") ? uri.substring(uri.indexOf('?')) : "";
      catalog.put("uri", Catalogs.SQLITE + file.resolve(database) + options);
    }
  }
}
