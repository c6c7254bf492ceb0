package io.icefold.app.config;

import io.icefold.common.IcefoldException;
import io.icefold.compaction.CompactionSettings;
import io.icefold.compaction.CompactionSettings.RestorePoints;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceRules.Format;
import io.icefold.schemas.SourceRules.MissingFields;
import io.icefold.schemas.SourceRules.Mode;
import io.icefold.schemas.SourceRules.NewColumnDefault;
import io.icefold.writer.StartFrom;
import io.icefold.writer.TableLayout;
import io.icefold.writer.TableSettings;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one table's settings from its entry, and from {@code defaults} where that is silent. */
final class TableSettingsReader {
  static final List<String> KEYS =
      List.of(
          "commit-interval",
          "key",
          "start-from",
          "include-columns",
          "exclude-columns",
          "format",
          "mode",
          "deletes",
          "format-version",
          "partition-by",
          "sort-by",
          "columns",
          "renamed",
          "dropped",
          "new-column-default",
          "missing-fields",
          "on-bad-record",
          "dead-letter-topic",
          "rekey",
          "snapshot-retention",
          "restore-points",
          "purge-deleted-within",
          "remove-foreign-orphans-after",
          "properties");
  static final List<String> RESTORE_POINT_KEYS = List.of("every", "keep");
  static final String DEAD_LETTER_TOPIC = "icefold.dead-letters";

  private final List<Section> layers;

  /** A later layer overrides an earlier one. */
  TableSettingsReader(List<Section> layers) {
    this.layers = layers;
  }

  TableSettings read() {

    TableSettings defaults = TableSettings.DEFAULTS;
    Map<String, String> properties = new LinkedHashMap<>();
    all("properties").forEach(section -> properties.putAll(section.properties()));
    return new TableSettings(
        source(),
        duration("commit-interval").orElse(defaults.commitInterval()),
        last("start-from").map(TableSettingsReader::startFrom).orElse(null),
        choice("deletes", defaults.deletes()),
        last("format-version")
            .map(version -> Integer.parseInt(version.oneOf(List.of("2", "3"))))
            .orElse(defaults.formatVersion()),
        terms("partition-by", terms -> TableLayout.checkSyntax(terms, List.of())),
        terms("sort-by", terms -> TableLayout.checkSyntax(List.of(), terms)),
        deadLetterTopic(),
        upkeep(),
        properties,
        last("rekey").filter(Setting::flag).isPresent());
  }

  private CompactionSettings upkeep() {
    return checked(
        "purge-deleted-within",
        () ->
            new CompactionSettings(
                duration("snapshot-retention").orElse(null),
                last("restore-points").map(TableSettingsReader::restorePoints).orElse(null),
                duration("purge-deleted-within").orElse(null),
                duration("remove-foreign-orphans-after").orElse(null)));
  }

  private List<String> terms(String key, Consumer<List<String>> check) {
    return checked(
        key,
        () -> {
          check.accept(names(key));
          return names(key);
        });
  }

  /** Gives the key's line to a refusal that comes from another module. */
  private <T> T checked(String key, Supplier<T> build) {
    try {
      return build.get();
    } catch (ConfigException e) {
      throw e;
    } catch (IcefoldException e) {
      throw last(key).orElseThrow(() -> e).refused(e);
    }
  }

  private SourceRules source() {
    // Exclusions add up: a table's own list must not let through what the defaults keep out.
    List<String> excluded =
        all("exclude-columns").flatMap(list -> list.names().stream()).distinct().toList();
    List<String> included = names("include-columns");
    List<String> key = names("key");
    for (String column : excluded) {
      if (included.contains(column) || key.contains(column)) {
        throw last(key.contains(column) ? "key" : "include-columns")
            .orElseThrow()
            .error("has '" + column + "', which 'exclude-columns' keeps out. Remove it from one.");
      }
    }
    Map<String, ColumnOverride> columns = new LinkedHashMap<>();
    entries("columns").forEach(column -> columns.put(column.key(), ColumnsReader.read(column)));
    return new SourceRules(
        choice("format", Format.AUTO),
        key,
        last("mode").map(mode -> mode.oneOf(Mode.values())).orElse(null),
        included,
        excluded,
        columns,
        renamed(),
        names("dropped"),
        choice("new-column-default", NewColumnDefault.STOP),
        choice("missing-fields", MissingFields.CLEAR));
  }

  private Map<String, String> renamed() {
    Map<String, String> renamed = new LinkedHashMap<>();
    for (Setting column : entries("renamed").toList()) {
      if (column.isBlank()) {
        throw column.error("needs its new name, as in renamed: {old_name: new_name}.");
      }
      if (names("dropped").contains(column.key())) {
        throw column.error("is under both 'renamed' and 'dropped'. Remove it from one.");
      }
      renamed.put(column.key(), column.text());
    }
    return renamed;
  }

  private @Nullable String deadLetterTopic() {
    String topic = last("dead-letter-topic").map(Names::topic).orElse(DEAD_LETTER_TOPIC);
    String policy =
        last("on-bad-record")
            .map(word -> word.oneOf(List.of("stop", "dead-letter")))
            .orElse("stop");
    return policy.equals("stop") ? null : topic;
  }

  private static StartFrom startFrom(Setting setting) {
    String text = setting.text();
    if (text.equalsIgnoreCase("earliest")) {
      return new StartFrom.Earliest();
    }
    if (text.matches("(?i)group:.+")) {
      return new StartFrom.Group(text.substring("group:".length()).strip());
    }
    if (text.matches("\\d{13}")) {
      return new StartFrom.Timestamp(Instant.ofEpochMilli(Long.parseLong(text)));
    }
    try {
      String iso = text.replaceFirst("(?i) ?UTC$", "Z").replaceFirst(" ", "T").replace(" ", "");
      return new StartFrom.Timestamp(OffsetDateTime.parse(iso).toInstant());
    } catch (DateTimeParseException e) {
      throw setting.invalid(
          "Write earliest, group:NAME, or a time with its zone, such as 2026-03-01T00:00:00Z.");
    }
  }

  private static RestorePoints restorePoints(Setting setting) {
    Section section = Section.of(setting, RESTORE_POINT_KEYS);
    Supplier<ConfigException> incomplete =
        () -> setting.error("needs both 'every' and 'keep', as in {every: 6h, keep: 3d}.");
    Duration every = section.get("every").orElseThrow(incomplete).duration();
    Duration keep = section.get("keep").orElseThrow(incomplete).duration();
    return new RestorePoints(every, keep);
  }

  private <E extends Enum<E>> E choice(String key, E otherwise) {
    E[] choices = otherwise.getDeclaringClass().getEnumConstants();
    return last(key).map(word -> word.oneOf(choices)).orElse(otherwise);
  }

  private Optional<Duration> duration(String key) {
    return last(key).map(Setting::duration);
  }

  private List<String> names(String key) {
    return last(key).map(Setting::names).orElse(List.of());
  }

  private Stream<Setting> entries(String key) {
    return all(key).flatMap(section -> section.entries().values().stream());
  }

  private Optional<Setting> last(String key) {
    return all(key).reduce((earlier, later) -> later);
  }

  private Stream<Setting> all(String key) {
    return layers.stream().flatMap(layer -> layer.get(key).stream());
  }
}
