package io.icefold.app.config;

import io.icefold.ingest.Route;
import io.icefold.ingest.Routes;
import io.icefold.writer.TableSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** The {@code tables} section: a topic entry wins, then the first pattern that takes the topic. */
final class ConfiguredRoutes implements Routes {
  static final List<String> KEYS =
      Stream.concat(
              Stream.of("topic", "topic-pattern", "exclude-topics", "table"),
              TableSettingsReader.KEYS.stream())
          .toList();

  /** Kafka's, a registry's, Debezium's heartbeats and Kafka Connect's usual state topics. */
  private static final Pattern INTERNAL =
      Pattern.compile("__.*|_schemas|_confluent.*|_?connect-(offsets|configs|status)");

  private static final Pattern GROUP = Pattern.compile("\\$(\\d)");

  private record PatternRoute(
      Pattern topics, List<Pattern> excluded, String table, TableSettings settings) {}

  private final Map<String, Route> named = new LinkedHashMap<>();
  private final Map<TableIdentifier, String> namedTables = new HashMap<>();
  private final List<PatternRoute> patterns = new ArrayList<>();
  private final Set<String> deadLetterTopics =
      new HashSet<>(Set.of(TableSettingsReader.DEAD_LETTER_TOPIC));

  ConfiguredRoutes(List<Setting> entries, List<Section> defaults) {
    for (Setting entry : entries) {
      Section section = Section.of(entry, KEYS);
      List<Section> layers = new ArrayList<>(defaults);
      layers.add(section);
      TableSettings settings = new TableSettingsReader(layers).read();
      layers.forEach(
          layer ->
              layer.get("dead-letter-topic").map(Names::topic).ifPresent(deadLetterTopics::add));
      if (section.get("topic").isPresent() == section.get("topic-pattern").isPresent()) {
        throw entry.error(
            "has an entry that needs exactly one of 'topic' and 'topic-pattern'. Each entry starts"
                + " with one dash.");
      }
      Setting table =
          section
              .get("table")
              .orElseThrow(() -> entry.error("has an entry without 'table'. " + Names.TABLE_FORM));
      if (section.get("topic").isPresent()) {
        addNamed(section, table, settings);
      } else {
        addPattern(section, table, settings);
      }
    }
  }

  boolean isEmpty() {
    return named.isEmpty() && patterns.isEmpty();
  }

  @Override
  public List<Route> resolve(Set<String> topics) {
    List<Route> routes = new ArrayList<>(named.values());
    Map<TableIdentifier, String> taken = new HashMap<>(namedTables);
    for (String topic : new TreeSet<>(topics)) {
      Route route = named.containsKey(topic) ? null : byPattern(topic);
      if (route == null) {
        continue;
      }
      String rival = taken.putIfAbsent(route.table(), topic);
      if (rival != null) {
        throw new ConfigException(
            """
            Topics %s and %s both give table %s. Put more of the topic's name into 'table', or \
            leave one out with 'exclude-topics'."""
                .formatted(rival, topic, route.table()));
      }
      routes.add(route);
    }
    return routes;
  }

  private void addNamed(Section section, Setting table, TableSettings settings) {
    Optional<Setting> excluded = section.get("exclude-topics");
    if (excluded.isPresent()) {
      throw excluded.get().error("goes with 'topic-pattern', not with 'topic'.");
    }
    if (GROUP.matcher(table.text()).find()) {
      throw table.invalid("$1 stands for a group of 'topic-pattern', and this entry has 'topic'.");
    }
    Setting topic = section.get("topic").orElseThrow();
    Route route =
        new Route(Names.topic(topic), table.parse(Names::table, Names.TABLE_FORM), settings);
    if (route.topic().equals(settings.deadLetterTopic())) {
      throw topic.invalid("That is its own 'dead-letter-topic', so bad records would circle.");
    }
    if (named.putIfAbsent(route.topic(), route) != null) {
      throw topic.invalid("An earlier entry has that topic, and a topic fills one table.");
    }
    String rival = namedTables.putIfAbsent(route.table(), route.topic());
    if (rival != null) {
      throw table.invalid("Topic " + rival + " already fills it. Give each topic its own table.");
    }
  }

  private void addPattern(Section section, Setting table, TableSettings settings) {
    Pattern topics = section.get("topic-pattern").orElseThrow().pattern();
    int groups = topics.matcher("").groupCount();
    if (GROUP
        .matcher(table.text())
        .results()
        .anyMatch(g -> Integer.parseInt(g.group(1)) > groups)) {
      throw table.invalid(
          "The pattern has %d groups. Put parentheses around each part that 'table' uses."
              .formatted(groups));
    }
    table.parse(Names::table, Names.TABLE_FORM);
    List<Pattern> excluded =
        section.get("exclude-topics").stream()
            .flatMap(list -> list.items().stream())
            .map(Setting::pattern)
            .toList();
    patterns.add(new PatternRoute(topics, excluded, table.text(), settings));
  }

  private @Nullable Route byPattern(String topic) {
    if (INTERNAL.matcher(topic).matches() || deadLetterTopics.contains(topic)) {
      return null;
    }
    for (PatternRoute route : patterns) {
      Matcher match = route.topics().matcher(topic);
      if (match.matches() && route.excluded().stream().noneMatch(p -> p.matcher(topic).matches())) {
        String name =
            GROUP
                .matcher(route.table())
                .replaceAll(g -> Objects.toString(match.group(Integer.parseInt(g.group(1))), ""));
        Optional<TableIdentifier> table = Names.table(name);
        if (table.isEmpty()) {
          throw new ConfigException(
              "Topic %s gives '%s', which is no table name. Change 'table' or use 'exclude-topics'."
                  .formatted(topic, name));
        }
        return new Route(topic, table.get(), route.settings());
      }
    }
    return null;
  }
}
