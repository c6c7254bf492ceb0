package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One record being fitted to a table, and the rules that hold with and without a schema. */
record Evolution(
    SourceRules rules, Selection selection, TableDraft draft, Sighting sighting, boolean append) {

  /** The columns that go by these names, of those not yet taken. No column gets two names. */
  static Map<String, Column> match(
      SourceRules rules, Column struct, List<String> names, Set<Column> taken) {
    Map<String, Column> free = new LinkedHashMap<>();
    struct.children.stream()
        .filter(child -> !taken.contains(child))
        .forEach(child -> free.put(child.name, child));
    Map<String, Column> found = new LinkedHashMap<>();
    for (String name : names) {
      Column exact = free.remove(name);
      if (exact != null) {
        found.put(name, exact);
      }
    }
    for (String name : names) {
      Column similar =
          found.containsKey(name) || free.isEmpty()
              ? null
              : struct.find(name, child -> free.containsKey(child.name));
      if (similar != null) {
        found.put(name, free.remove(similar.name));
      }
    }
    List<String> open = names.stream().filter(name -> !found.containsKey(name)).toList();
    new Renames(rules, struct.path(), List.copyOf(free.keySet()), open)
        .pairs()
        .forEach((name, old) -> found.put(name, requireNonNull(free.get(old))));
    return found;
  }

  /** A table that spells a column its own way keeps that spelling when only the case changes. */
  static void followRename(TableDraft draft, Column column, String old, String name) {
    if (!old.equals(name) && (column.name.equals(old) || !old.equalsIgnoreCase(name))) {
      draft.rename(column, name);
    }
  }

  static void allowNull(TableDraft draft, Column column) {
    if (!draft.key.contains(column) && !column.isMapKey()) {
      column.optional = true;
    }
  }
}
