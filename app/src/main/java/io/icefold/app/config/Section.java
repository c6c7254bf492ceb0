package io.icefold.app.config;

import io.icefold.app.console.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A part of the file whose keys are all known. A key without a value counts as left out. */
final class Section {
  private final Map<String, Setting> entries;

  private Section(Map<String, Setting> entries) {
    this.entries = entries;
  }

  static Section of(Setting section, Collection<String> keys) {
    Map<String, Setting> entries = new LinkedHashMap<>(section.entries());
    for (Setting entry : entries.values()) {
      if (!keys.contains(entry.key())) {
        throw unknown(entry, keys);
      }
    }
    entries.values().removeIf(Setting::isBlank);
    return new Section(entries);
  }

  static ConfigException unknown(Setting entry, Collection<String> keys) {
    String key = entry.key();
    String remedy = "The nearest known key is '" + Text.nearest(key, keys) + "'.";
    if (Config.KEYS.contains(key)) {
      remedy += " To start the section '" + key + "', remove the indentation.";
    } else if (TableSettingsReader.KEYS.contains(key)) {
      remedy += " A table's settings go under 'defaults', or in line with its 'table'.";
    }
    return entry.file().error(entry.line(), "unknown key '" + key + "'. " + remedy);
  }

  Optional<Setting> get(String key) {
    return Optional.ofNullable(entries.get(key));
  }
}
