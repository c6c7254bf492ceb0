package io.icefold.app.config;

import io.icefold.common.IcefoldException;
import io.icefold.ingest.IngestSettings;
import io.icefold.ingest.Routes;
import io.icefold.ingest.decode.SchemaRegistry;
import io.icefold.writer.TableSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A configuration file, read and checked. A section that only some commands need may be left out;
 * asking for it then throws {@link ConfigException}.
 */
public final class Config {
  static final List<String> KEYS =
      List.of("kafka", "schema-registry", "catalog", "http", "defaults", "tables", "capture");

  private static final String DEFAULT_HOST = "127.0.0.1";
  private static final int DEFAULT_PORT = 9464;
  private static final Pattern ADDRESS =
      Pattern.compile("(?i)(?:http://)?(?:(\\[.+]|[\\w.-]*):)?(\\d{1,5})/?");

  private final YamlFile file;
  private final Section root;
  private final Map<String, String> kafka;
  private final Map<String, String> schemaRegistry;
  private final Map<String, String> catalog;
  private final @Nullable InetSocketAddress http;
  private final TableSettings defaults;
  private final ConfiguredRoutes routes;

  private Config(YamlFile file) {
    this.file = file;
    root = Section.of(file.root(), KEYS);
    kafka = root.get("kafka").map(KafkaSection::read).orElse(Map.of());
    schemaRegistry = root.get("schema-registry").map(Config::schemaRegistry).orElse(Map.of());
    catalog = CatalogSection.read(file, root.get("catalog"));
    Optional<Setting> address = root.get("http");
    http = address.isPresent() ? address(address.get()) : bindable(DEFAULT_HOST, DEFAULT_PORT);
    List<Section> shared =
        root.get("defaults").map(all -> Section.of(all, TableSettingsReader.KEYS)).stream()
            .toList();
    defaults = new TableSettingsReader(shared).read();
    routes = new ConfiguredRoutes(root.get("tables").map(Setting::items).orElse(List.of()), shared);
    for (Setting setting : root.get("capture").map(Setting::flattened).orElse(Map.of()).values()) {
      if (isOwnKey(setting.key())) {
        throw Section.unknown(setting, KEYS);
      }
    }
  }

  public static Config load(Path path) {
    return load(path, System.getenv());
  }

  public static Config load(Path path, Map<String, String> environment) {
    return new Config(new YamlFile(path, environment));
  }

  public Map<String, String> kafka() {
    if (kafka.isEmpty()) {
      throw file.error("this command needs a 'kafka' section with 'bootstrap.servers'.");
    }
    return kafka;
  }

  public IngestSettings ingest() {
    if (routes.isEmpty()) {
      throw file.error("this command needs 'tables', each entry with a 'topic' and a 'table'.");
    }
    return new IngestSettings(kafka(), schemaRegistry, routes);
  }

  /** Has no route when the file has no {@code tables}. */
  public Routes routes() {
    return routes;
  }

  /** For a table that no entry names. */
  public TableSettings defaults() {
    return defaults;
  }

  /** Iceberg's catalog properties and {@code name}, with absolute paths. */
  public Map<String, String> catalog() {
    return catalog;
  }

  /** Null when the status server is off. */
  public @Nullable InetSocketAddress http() {
    return http;
  }

  /**
   * Empty when left out. Its variables are read only now, so that a writer's environment needs no
   * database password.
   */
  public Map<String, String> capture() {
    return root.get("capture").map(Setting::properties).orElse(Map.of());
  }

  /** Whether a key in a section for another library is ours, and there by wrong indentation. */
  static boolean isOwnKey(String key) {
    return KEYS.contains(key)
        || TableSettingsReader.KEYS.contains(key)
        || key.matches("(defaults|catalog|schema-registry)\\..*");
  }

  private static Map<String, String> schemaRegistry(Setting section) {
    Map<String, String> registry = new LinkedHashMap<>();
    for (Setting setting : section.flattened().values()) {
      if (!SchemaRegistry.KEYS.contains(setting.key())) {
        throw Section.unknown(setting, new TreeSet<>(SchemaRegistry.KEYS));
      }
      registry.put(setting.key(), setting.property());
    }
    if (!registry.getOrDefault("url", "").matches("(?i)https?://.+")) {
      throw section.error("needs a 'url' that starts with http:// or https://.");
    }
    try {
      new SchemaRegistry(registry);
    } catch (IcefoldException e) {
      throw section.refused(e);
    }
    return registry;
  }

  private static @Nullable InetSocketAddress address(Setting setting) {
    if (setting.text().matches("(?i)off|false|no")) {
      return null;
    }
    Matcher match = ADDRESS.matcher(setting.text());
    if (!match.matches() || Integer.parseInt(match.group(2)) > 65_535) {
      throw setting.invalid("Write HOST:PORT, such as 127.0.0.1:9464, or off.");
    }
    String host =
        match.group(1) == null || match.group(1).isEmpty() ? DEFAULT_HOST : match.group(1);
    return bindable(host, Integer.parseInt(match.group(2)));
  }

  @SuppressWarnings("AddressSelection") // A server binds one address.
  private static InetSocketAddress bindable(String host, int port) {
    return new InetSocketAddress(host, port);
  }
}
