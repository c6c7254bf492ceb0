package io.icefold.app.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Matches one slice of both sides' keys. */
final class KeyMatch {
  private int inTable;
  private int inSource;
  private long tableRow;
  private long sourceRow;

  private KeyMatch() {}

  /** The keys whose rows are not the same on both sides, less those that either side has twice. */
  static List<String> suspects(
      KeyFiles table, KeyFiles source, int slice, int slices, Consumer<String> twiceInSource) {
    if (table.agrees(source, slice)) {
      return List.of();
    }
    Map<String, KeyMatch> matches = new HashMap<>((int) (2 * table.size() / slices));
    table.forEach(
        slice,
        slices,
        (key, row) -> {
          KeyMatch match = matches.computeIfAbsent(key, unused -> new KeyMatch());
          match.inTable++;
          match.tableRow = row;
        });
    source.forEach(
        slice,
        slices,
        (key, row) -> {
          KeyMatch match = matches.computeIfAbsent(key, unused -> new KeyMatch());
          match.inSource++;
          match.sourceRow = row;
        });
    List<String> suspects = new ArrayList<>();
    matches.forEach(
        (key, match) -> {
          if (match.inSource > 1) {
            twiceInSource.accept(key);
          } else if (match.inTable <= 1
              && (match.inTable != match.inSource || match.tableRow != match.sourceRow)) {
            suspects.add(key);
          }
        });
    return suspects;
  }
}
