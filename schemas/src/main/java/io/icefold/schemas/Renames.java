package io.icefold.schemas;

import io.icefold.common.IcefoldException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells which fields of two shapes of one struct are the same column. */
final class Renames {
  private static final int MAX_SUGGESTIONS = 6;

  private final SourceRules rules;
  private final String parent;
  private final List<String> older;
  private final List<String> newer;

  /** Newer name to older name. */
  private final Map<String, String> pairs = new LinkedHashMap<>();

  private final Set<String> paired = new HashSet<>();
  private final Set<String> configured = new HashSet<>();

  /** Pairs what the configuration names, then equal names, then those that differ in case. */
  Renames(SourceRules rules, String parent, List<String> older, List<String> newer) {
    this.rules = rules;
    this.parent = parent;
    this.older = older;
    this.newer = newer;
    Set<String> olderNames = new HashSet<>(older);
    if (!rules.renamed().isEmpty()) {
      older.forEach(this::pairAsConfigured);
    }
    for (String name : newer) {
      if (olderNames.contains(name)) {
        pair(name, name);
      }
    }
    for (String name : arrived()) {
      older.stream().filter(name::equalsIgnoreCase).forEach(old -> pair(old, name));
    }
  }

  /** Newer name to older name, as far as it is known without guessing. */
  Map<String, String> pairs() {
    return pairs;
  }

  /**
   * Also accounts for the columns that went.
   *
   * @param appendsOnly whether the database can add a column only at the end, as PostgreSQL does
   * @throws IcefoldException when only the user can tell a rename from a drop and an add
   */
  Map<String, String> settle(boolean appendsOnly) {
    List<String> moved = appendsOnly ? moved() : List.of();
    if (appendsOnly && moved.isEmpty()) {
      pairInPlace();
    }
    List<String> candidates = arrived();
    List<String> suspects = gone(older);
    // Such a database cannot move a column: one that moved is another that took over the name.
    for (String name : moved) {
      int place = older.indexOf(name);
      if (place >= 0 && place < newer.size() && candidates.contains(newer.get(place))) {
        suspects.add(name);
      }
    }
    candidates.addAll(moved);
    if (!suspects.isEmpty() && !candidates.isEmpty()) {
      throw undecidable(suspects, candidates);
    }
    return pairs;
  }

  private void pairAsConfigured(String old) {
    String path = path(old);
    // A chain of renames may have happened between the two shapes.
    for (int step = 0; step < rules.renamed().size(); step++) {
      path = rules.renamed().get(path);
      if (path == null) {
        return;
      }
      for (String name : newer) {
        if (path(name).equals(path) && (!older.contains(name) || displaces(old, name))) {
          pair(old, name);
          configured.add(name);
          return;
        }
      }
    }
  }

  private boolean displaces(String old, String holder) {
    return old.equals(holder) || (!newer.contains(old) && isDropped(holder));
  }

  /** Between two columns that stayed, a new name can only be an old column. */
  private void pairInPlace() {
    int olderStart = 0;
    int newerStart = 0;
    for (int i = 0; i < newer.size(); i++) {
      String old = pairs.get(newer.get(i));
      int olderEnd = old == null ? -1 : older.indexOf(old);
      if (olderEnd >= olderStart) {
        List<String> went = gone(older.subList(olderStart, olderEnd));
        List<String> came = newer.subList(newerStart, i);
        if (went.size() == came.size()) {
          for (int each = 0; each < came.size(); each++) {
            pair(went.get(each), came.get(each));
          }
        }
        olderStart = olderEnd + 1;
        newerStart = i + 1;
      }
    }
  }

  /** The columns that now follow one that they preceded. */
  private List<String> moved() {
    List<String> moved = new ArrayList<>();
    int furthest = -1;
    for (String name : newer) {
      String old = pairs.get(name);
      if (old != null && !configured.contains(name)) {
        int place = older.indexOf(old);
        if (place < furthest) {
          moved.add(name);
        }
        furthest = Math.max(furthest, place);
      }
    }
    return moved;
  }

  private void pair(String old, String name) {
    if (!pairs.containsKey(name) && paired.add(old)) {
      pairs.put(name, old);
    }
  }

  private List<String> arrived() {
    return newer.stream()
        .filter(name -> !pairs.containsKey(name))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private List<String> gone(List<String> names) {
    return names.stream()
        .filter(name -> !paired.contains(name) && !isDropped(name))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private boolean isDropped(String name) {
    return rules.dropped().contains(path(name));
  }

  private String path(String name) {
    return Selection.path(parent, name);
  }

  private IcefoldException undecidable(List<String> suspects, List<String> candidates) {
    List<String> questions = new ArrayList<>();
    for (String old : suspects.subList(0, Math.min(suspects.size(), MAX_SUGGESTIONS))) {
      String renames =
          candidates.stream()
              .limit(MAX_SUGGESTIONS)
              .map(name -> renameLines(old, name))
              .collect(Collectors.joining(" or "));
      String drop = ConfigLines.list("dropped", List.of(path(old)));
      questions.add(
          newer.contains(old)
              ? "set %s.".formatted(renames)
              : "set %s if %s was renamed, or %s if it was dropped."
                  .formatted(renames, ConfigLines.quoted(path(old)), drop));
    }
    return new IcefoldException(
        "The source lost %s and gained %s, and the events do not tell whether that is a rename: %s"
            .formatted(
                ConfigLines.names(suspects.stream().map(this::path).toList()),
                ConfigLines.names(candidates.stream().map(this::path).toList()),
                String.join(" Also ", questions)));
  }

  private String renameLines(String old, String name) {
    String line = ConfigLines.renamed(path(old), path(name));
    return older.contains(name) && !name.equals(old)
        ? line + " with " + ConfigLines.list("dropped", List.of(path(name)))
        : line;
  }
}
