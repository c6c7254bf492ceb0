package io.icefold.app.config;

import io.icefold.app.console.Text;
import io.icefold.common.IcefoldException;
import io.icefold.common.Secrets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One value of the file, with the key and line that an error about it names. */
record Setting(YamlFile file, String key, int line, Node node) {
  /** A comma that no closing parenthesis follows, so not the one in {@code bucket(16, id)}. */
  private static final Pattern SEPARATOR = Pattern.compile(",(?![^()]*\\))");

  private static final Pattern PASTED = Pattern.compile("^[‘“\\h]|\\h$");

  ConfigException error(String problem) {
    return file.error(line, (key.isEmpty() ? "the file " : "'" + key + "' ") + problem);
  }

  /** Shows the value as typed, never a variable's content. Not for keys that may hold secrets. */
  ConfigException invalid(String remedy) {
    return error("cannot be '" + Secrets.mask(typed()) + "'. " + remedy);
  }

  /** Gives this line to a refusal that comes from another module. */
  ConfigException refused(IcefoldException refusal) {
    return file.error(line, String.valueOf(refusal.getMessage()));
  }

  boolean isSection() {
    return node instanceof MappingNode;
  }

  boolean isBlank() {
    return node instanceof ScalarNode && (node.getTag().equals(Tag.NULL) || text().isEmpty());
  }

  String text() {
    return verbatim().strip();
  }

  <T> T parse(Function<String, Optional<T>> parser, String remedy) {
    return parser.apply(text()).orElseThrow(() -> invalid(remedy));
  }

  /** One of the words, in any letter case. */
  String oneOf(List<String> words) {
    String word = text().toLowerCase(Locale.ROOT).replace('_', '-').replace(' ', '-');
    if (!words.contains(word)) {
      throw invalid("Choose one of: " + String.join(", ", words) + ".");
    }
    return word;
  }

  <E extends Enum<E>> E oneOf(E[] choices) {
    List<String> words = Stream.of(choices).map(Text::word).toList();
    return choices[words.indexOf(oneOf(words))];
  }

  boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid("Write true or false.");
    };
  }

  Duration duration() {
    return parse(
        Durations::parse,
        "Write a time above zero with its unit, such as 500ms, 10s, 5m, 1h or 7d.");
  }

  Pattern pattern() {
    try {
      return Pattern.compile(text());
    } catch (java.util.regex.PatternSyntaxException e) {
      throw invalid(
          "It is not a regular expression: " + e.getDescription() + ". Write .* for any text.");
    }
  }

  /** The items of a list; anything else counts as a list of one. */
  List<Setting> items() {
    if (!(node instanceof SequenceNode list)) {
      return List.of(this);
    }
    return list.getValue().stream()
        .map(item -> new Setting(file, key, lineOf(item), item))
        .toList();
  }

  /** Column names or terms, as a list or as one value with commas. */
  List<String> names() {
    List<String> pieces =
        node instanceof ScalarNode
            ? List.of(SEPARATOR.split(text()))
            : items().stream().map(Setting::text).toList();
    List<String> names = new ArrayList<>();
    for (String piece : pieces) {
      int last = names.size() - 1;
      // YAML cuts an unquoted bucket(16, id) in two.
      if (last >= 0 && names.get(last).lastIndexOf('(') > names.get(last).lastIndexOf(')')) {
        names.set(last, names.get(last) + ", " + piece.strip());
      } else if (!piece.isBlank()) {
        names.add(piece.strip());
      }
    }
    // Such a name would match no column, and an exclusion would silently do nothing.
    if (names.stream().anyMatch(PASTED.asPredicate())) {
      throw error("has a curly quote or a non-breaking space. Retype it.");
    }
    if (Set.copyOf(names).size() < names.size()) {
      throw error("has the same item twice. Remove one.");
    }
    return List.copyOf(names);
  }

  /** The entries of a section, in the file's order. */
  Map<String, Setting> entries() {
    if (isBlank()) {
      return Map.of();
    }
    if (!(node instanceof MappingNode section) || node.isRecursive()) {
      throw error(
          "must hold 'key: value' lines, with a space after each colon and no dash before.");
    }
    Map<String, Setting> entries = new LinkedHashMap<>();
    for (NodeTuple tuple : section.getValue()) {
      int keyLine = lineOf(tuple.getKeyNode());
      String name = new Setting(file, key, keyLine, tuple.getKeyNode()).typed();
      if (name.matches("(?s).*[:=].*") && tuple.getValueNode().getTag().equals(Tag.NULL)) {
        // The rest of the "key" is its value, which may be a secret.
        throw file.error(
            keyLine, "'" + name.split("[:=]", 2)[0] + "' needs a colon and a space after it.");
      }
      put(entries, new Setting(file, name, keyLine, tuple.getValueNode()));
    }
    return entries;
  }

  /** A section for another library, with nested keys joined by dots. */
  Map<String, Setting> flattened() {
    Map<String, Setting> flat = new LinkedHashMap<>();
    for (Setting entry : entries().values()) {
      if (!entry.isSection()) {
        put(flat, entry);
        continue;
      }
      for (Setting inner : entry.flattened().values()) {
        put(flat, new Setting(file, entry.key + "." + inner.key, inner.line, inner.node));
      }
    }
    return flat;
  }

  /** The values of {@link #flattened}, with lists joined by commas. */
  Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    flattened().forEach((name, setting) -> properties.put(name, setting.joined()));
    return properties;
  }

  /** As {@link #joined}, with the path of a key store made absolute. */
  String property() {
    String value = joined();
    boolean isPath =
        key.matches("ssl\\.\\w+store\\.location") && !value.isEmpty() && !value.contains("${");
    return isPath ? file.resolve(value).toString() : value;
  }

  String joined() {
    return items().stream().map(Setting::verbatim).collect(Collectors.joining(","));
  }

  private String verbatim() {
    return file.expand(typed(), this);
  }

  private String typed() {
    if (!(node instanceof ScalarNode scalar)) {
      throw error(
          "takes a single value here. Check the indentation, or put it in 'single quotes'.");
    }
    // YAML would swallow an unquoted password such as !abc or &abc.
    Tag tag = node.getTag();
    boolean tagged = !tag.getValue().startsWith(Tag.PREFIX) && !tag.equals(Tag.ENV_TAG);
    if (tagged || (node.getAnchor().isPresent() && scalar.getValue().isEmpty())) {
      throw error("has a value that starts with ! or &. Put it in 'single quotes'.");
    }
    return scalar.getValue();
  }

  private static void put(Map<String, Setting> entries, Setting entry) {
    Setting earlier = entries.putIfAbsent(entry.key, entry);
    if (earlier != null) {
      throw entry.error("is already set on line " + earlier.line + ". Keep one of the two.");
    }
  }

  private static int lineOf(Node node) {
    return node.getStartMark().orElseThrow().getLine() + 1;
  }
}
