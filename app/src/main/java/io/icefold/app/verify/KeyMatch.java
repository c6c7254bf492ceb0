package io.icefold.app.verify;

import io.icefold.app.verify.Findings.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Matches one slice of both sides' keys. */
final class KeyMatch {
  private int inTable;
  private int inSource;
  private long tableRow;
  private long sourceRow;

  private KeyMatch() {}

  /** Reports duplicates, and returns the other keys whose rows are not the same on both sides. */
  static List<String> suspects(
      KeyFiles table,
      KeyFiles source,
      int slice,
      int slices,
      BiConsumer<Problem, String> duplicates) {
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
          if (match.inTable > 1 || match.inSource > 1) {
            duplicates.accept(
                match.inTable > 1 ? Problem.DUPLICATE : Problem.SOURCE_DUPLICATE, key);
          } else if (match.inTable != match.inSource || match.tableRow != match.sourceRow) {
            suspects.add(key);
          }
        });
    return suspects;
  }
}
