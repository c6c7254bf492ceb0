package io.icefold.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.compaction.CompactionSettings;
import io.icefold.compaction.CompactionSettings.RestorePoints;
import io.icefold.ingest.Route;
import io.icefold.ingest.Routes;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceRules.From;
import io.icefold.writer.DeleteMode;
import io.icefold.writer.StartFrom;
import io.icefold.writer.TableSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  static final Path EXAMPLE = Path.of("../docs/example.yaml");
  private static final String KAFKA = "kafka: {bootstrap.servers: 'localhost:9092'}\n";

  @TempDir Path folder;

  private Config load(String yaml) throws IOException {
    Path file = Files.writeString(folder.resolve("icefold.yaml"), yaml);
    return Config.load(file, Map.of("SECRET", "hunter2 #: $1\\", "EMPTY", ""));
  }

  private TableSettings table(String lines) throws IOException {
    return first(load("tables:\n  - topic: t\n    table: a.b\n" + lines.indent(4)));
  }

  private static TableSettings first(Config config) {
    return config.routes().resolve(Set.of()).get(0).settings();
  }

  @Test
  void theSmallestFileGetsTheDefaults() throws IOException {
    Config config = load(KAFKA + "tables: [{topic: t, table: a.b}]");

    assertThat(config.ingest().routes().resolve(Set.of()))
        .containsExactly(new Route("t", TableIdentifier.of("a", "b"), TableSettings.DEFAULTS));
    assertThat(config.http()).hasToString("/127.0.0.1:9464");
    assertThat(config.catalog())
        .isEqualTo(
            Map.of(
                "name",
                "icefold",
                "type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("warehouse/catalog.db"),
                "warehouse",
                folder.resolve("warehouse").toString()));
  }

  @Test
  void readsEverySettingOfTheExample() {
    SourceRules rules =
        new SourceRules(
            SourceRules.Format.AUTO,
            List.of("id"),
            SourceRules.Mode.UPSERT,
            List.of(),
            List.of("ssn"),
            Map.of(
                "id", new ColumnOverride(Types.LongType.get(), null),
                "order_date", new ColumnOverride(Types.DateType.get(), null),
                "amount", new ColumnOverride(Types.DecimalType.of(12, 2), From.BASE64),
                "updated_at", new ColumnOverride(Types.TimestampType.withoutZone(), From.MICROS)),
            Map.of("fullname", "display_name"),
            List.of("nickname"),
            SourceRules.NewColumnDefault.STOP,
            SourceRules.MissingFields.CLEAR);
    CompactionSettings upkeep =
        new CompactionSettings(
            Duration.ofHours(1),
            new RestorePoints(Duration.ofHours(6), Duration.ofDays(3)),
            Duration.ofDays(7),
            Duration.ofDays(3));

    assertThat(first(Config.load(EXAMPLE, Map.of())))
        .isEqualTo(
            new TableSettings(
                rules,
                Duration.ofSeconds(10),
                new StartFrom.Earliest(),
                DeleteMode.EQUALITY,
                2,
                List.of("day(created_at)", "bucket(16, id)"),
                List.of("customer_id"),
                "icefold.dead-letters",
                upkeep,
                Map.of("write.target-file-size-bytes", "134217728"),
                false));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsAFileSavedOnWindows(String charset) throws IOException {
    String text = "\ufeff" + Files.readString(EXAMPLE).replace("\n", "\r\n");
    Path file = Files.write(folder.resolve("windows.yaml"), text.getBytes(charset));

    assertThat(first(Config.load(file, Map.of()))).isEqualTo(first(Config.load(EXAMPLE, Map.of())));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          commit-interval: 90 s                    | commit-interval: 90s
          commit-interval: 1m 30S                  | commit-interval: 90s
          commit-interval: 1.5 minutes             | commit-interval: 90s
          commit-interval: PT90S                   | commit-interval: 90s
          commit-interval: ${EMPTY:-90s}           | commit-interval: 90s
          deletes: COPY_ON_WRITE                   | deletes: copy-on-write
          exclude-columns: ssn, dob                | exclude-columns: [ssn, dob]
          partition-by: [bucket(16, id), day(at)]  | partition-by: ['bucket(16, id)', day(at)]
          partition-by: bucket(16, id), day(at)    | partition-by: ['bucket(16, id)', day(at)]
          columns: {a: BIGINT, b: 'Numeric(9, 2)'} | columns: {a: long, b: 'decimal(9,2)'}
          start-from: 2026-03-01 02:00:00 +02:00   | start-from: 2026-03-01T00:00:00Z
          start-from: 1772323200000                | start-from: 2026-03-01T00:00:00Z
          properties: {a: {b: 1}}                  | properties: {a.b: '1'}
          <<: {deletes: position}                  | deletes: position
          """)
  void takesOtherSpellings(String typed, String clean) throws IOException {
    assertThat(table(typed)).isEqualTo(table(clean)).isNotEqualTo(TableSettings.DEFAULTS);
  }

  @Test
  void anEntryOverridesTheDefaultsButKeepsTheirExclusions() throws IOException {
    TableSettings settings =
        first(
            load(
                """
                defaults: {deletes: position, commit-interval: 1s, exclude-columns: [ssn], properties: {a: 1, b: 1}}
                tables: [{topic: t, table: a.b, commit-interval: 2s, exclude-columns: [dob], properties: {b: 2}}]
                """));

    assertThat(settings.deletes()).isEqualTo(DeleteMode.POSITION);
    assertThat(settings.commitInterval()).hasSeconds(2);
    assertThat(settings.source().excludeColumns()).containsExactly("ssn", "dob");
    assertThat(settings.properties()).isEqualTo(Map.of("a", "1", "b", "2"));
  }

  @Test
  void passesValuesOnAsTyped() throws IOException {
    Config config =
        load(
            """
            kafka:
              bootstrap.servers: [a:1, b:2]
              ssl.key.password: ${SECRET}
              ssl.keystore.password: 0123
              ssl.keystore.location: keys/store.p12
              isolation.level: READ_COMMITTED
            capture:
              replacement: events.$${routedByValue}
              password: null
            """);

    assertThat(config.kafka())
        .containsEntry("bootstrap.servers", "a:1,b:2")
        .containsEntry("ssl.key.password", "hunter2 #: $1\\")
        .containsEntry("ssl.keystore.password", "0123")
        .containsEntry("ssl.keystore.location", folder.resolve("keys/store.p12").toString());
    assertThat(config.capture())
        .isEqualTo(Map.of("replacement", "events.${routedByValue}", "password", "null"));
  }

  @Test
  void onlyCaptureNeedsTheVariablesOfItsSection() {
    Config config = Config.load(EXAMPLE, Map.of());

    assertThatThrownBy(config::capture).hasMessageContaining("DATABASE_PASSWORD, which is not set");
  }

  @Test
  void aTopicEntryWinsThenTheFirstPatternAndInternalTopicsAreLeftOut() throws IOException {
    Routes routes =
        load("""
            tables:
              - {topic-pattern: 'shop\\.(.+)', exclude-topics: 'shop\\.tmp_.*', table: shop.$1}
              - {topic-pattern: '(.+)', table: rest.$1, dead-letter-topic: rejects}
              - {topic: shop.orders, table: sales.orders}
            """)
            .routes();
    Set<String> topics =
        Set.of(
            "shop.orders",
            "shop.items",
            "shop.tmp_1",
            "rejects",
            "icefold.dead-letters",
            "__consumer_offsets",
            "__debezium-heartbeat.shop",
            "_schemas");

    assertThat(routes.resolve(topics))
        .map(route -> route.topic() + " " + route.table())
        .containsExactly(
            "shop.orders sales.orders", "shop.items shop.items", "shop.tmp_1 rest.shop.tmp_1");
  }

  @Test
  void twoTopicsMayNotGiveOneTable() throws IOException {
    Routes routes = load("tables: [{topic-pattern: '.+\\.(.+)', table: all.$1}]").routes();

    assertThatThrownBy(() -> routes.resolve(Set.of("eu.orders", "us.orders")))
        .hasMessageContaining("Topics eu.orders and us.orders both give table all.orders");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          comit-interval: 1s                          | unknown key 'comit-interval'. The nearest known key is 'commit-interval'
          commit-interval: 10                         | with its unit
          commit-interval: 0s                         | above zero
          commit-interval: 999999999999w              | above zero
          commit-interval: ${MISSING}                 | MISSING, which is not set
          deletes: merge                              | equality, position, copy-on-write
          format-version: 1                           | 2, 3
          table: c.d                                  | already set on line 3
          start-from: 2026-03-01 12:00                | with its zone
          columns: {a: {type: decimal(9,2)}}          | in quotes
          columns: {a: 'decimal(39,2)'}               | up to 38
          columns: {a: {type: date, from: base64}}    | cannot be read from that
          restore-points: {every: 1h}                 | both 'every' and 'keep'
          exclude-columns: [“ssn”]                    | curly quote
          partition-by: [week(at)]                    | day(c)
          key: [a, a]                                 | twice
          exclude-topics: x                           | goes with 'topic-pattern'
          """)
  void aWrongTableSettingIsNamedWithItsLine(String line, String message) {
    assertThatThrownBy(() -> table(line))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("icefold.yaml, line 4: ", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          kafka:~  bootstrap.server: a:1                                   | 2 | nearest known key is 'bootstrap.servers'
          kafka:~  bootstrap.servers: localhost                            | 2 | HOST:PORT
          kafka:~  group.id: g                                             | 1 | needs 'bootstrap.servers'
          kafka:~  enable.auto.commit: true                                | 2 | must stay 'false'
          kafka:~  auto.offset.reset: earliest                             | 2 | 'start-from'
          kafka:~  max.poll.records: ${SECRET}                             | 2 | Not a number
          kafka:~  tables: []                                              | 2 | remove the indentation
          kafka:~\tgroup.id: g                                             | 2 | spaces, not tabs
          kafka:~  ssl.key.password: hunter2: x                            | 2 | not valid YAML
          kafka:~  ssl.key.password: *hunter2                              | 2 | single quotes
          kafka:~  ssl.key.password: !hunter2                              | 2 | single quotes
          kafka:~  ssl.key.password: &hunter2                              | 2 | single quotes
          kafka: {ssl.key.password:hunter2}                                | 1 | space after
          kafka:~  group.id:\u00a0g~  acks: all                            | 3 | non-breaking space
          kafka: &loop {a: *loop}                                          | 1 | 'key: value'
          http: ${SECRET}                                                  | 1 | cannot be '${SECRET}'
          http: 127.0.0.1:99999                                            | 1 | HOST:PORT
          catalog:~  warehose: w                                           | 2 | 'warehouse'
          catalog:~  type: hive                                            | 2 | jdbc, rest, glue
          catalog:~  type: rest                                            | 1 | needs a 'uri'
          catalog:~  uri: postgresql://me:hunter2@db/lake                  | 1 | starts with jdbc:
          catalog:~  uri: 'jdbc:sqlite::memory:'                           | 1 | needs a file
          schema-registry:~  url: localhost:8081                           | 1 | http://
          commit-interval: 1s                                              | 1 | under 'defaults'
          defaults: {key: [id], exclude-columns: [id]}                     | 1 | keeps out
          defaults: {restore-points: {every: 1h, keep: 3d}, purge-deleted-within: 1d} | 1 | Shorten 'keep'
          tables:~- topic: t~- table: a.b                                  | 2 | without 'table'
          tables:~- {topic: t, table: orders}                              | 2 | NAMESPACE.TABLE
          tables:~- {topic: t, table: a./etc/b}                            | 2 | NAMESPACE.TABLE
          tables:~- {topic: 'shop.*', table: a.b}                          | 2 | 'topic-pattern'
          tables:~- {topic-pattern: '*', table: a.b}                       | 2 | not a regular expression
          tables:~- {topic-pattern: 'a.*', table: a.$1}                    | 2 | has 0 groups
          tables:~- {topic: t, table: a.b}~- {topic: u, table: a.b}        | 3 | Topic t already fills it
          tables:~- {topic: t, table: a.b}~- {topic: t, table: a.c}        | 3 | An earlier entry
          """)
  void aWrongFileIsNamedWithItsLineAndNoSecret(String yaml, int line, String message) {
    assertThatThrownBy(() -> load(yaml.replace('~', '\n')))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("line " + line + ": ", message)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void saysWhatIsMissing() {
    assertThatThrownBy(() -> Config.load(folder.resolve("absent.yaml")))
        .hasMessageEndingWith("absent.yaml: no such file.");
    assertThatThrownBy(() -> Config.load(folder)).isInstanceOf(ConfigException.class);
    assertThatThrownBy(() -> load("# nothing")).hasMessageContaining("empty");
    assertThatThrownBy(() -> load(KAFKA).ingest()).hasMessageContaining("needs 'tables'");
    assertThatThrownBy(() -> load("http: off").kafka()).hasMessageContaining("needs a 'kafka'");
  }
}
