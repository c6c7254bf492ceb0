package io.icefold.schemas;

import java.util.Collection;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Spells column names for messages, and the configuration lines that messages offer. */
public final class ConfigLines {
  private static final Pattern PLAIN_YAML = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.]*");
  private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");
  private static final int MAX_NAME = 200;

  private ConfigLines() {}

  /** A name in quotes, fit for one line of a log. */
  public static String quoted(String name) {
    String shown = name.length() > MAX_NAME ? name.substring(0, MAX_NAME) + "..." : name;
    return "'" + CONTROL.matcher(shown).replaceAll("?").replace("'", "''") + "'";
  }

  public static String column(String name, Object type) {
    return "`columns: {%s: %s}`".formatted(scalar(name), type(type));
  }

  public static String column(String name, Object type, String from) {
    return "`columns: {%s: {type: %s, from: %s}}`".formatted(scalar(name), type(type), from);
  }

  public static String list(String setting, Collection<String> names) {
    return names.stream()
        .map(ConfigLines::scalar)
        .collect(Collectors.joining(", ", "`" + setting + ": [", "]`"));
  }

  static String renamed(String from, String to) {
    return "`renamed: {%s: %s}`".formatted(scalar(from), scalar(to));
  }

  static String names(Collection<String> names) {
    return names.stream().map(ConfigLines::quoted).collect(Collectors.joining(", "));
  }

  private static String type(Object type) {
    return scalar(type.toString().replace(" ", ""));
  }

  private static String scalar(String text) {
    return text.length() <= MAX_NAME && PLAIN_YAML.matcher(text).matches() ? text : quoted(text);
  }
}
