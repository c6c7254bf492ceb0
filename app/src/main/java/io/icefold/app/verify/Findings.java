package io.icefold.app.verify;

import io.icefold.app.console.Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a verification found: a count of each kind, and the first cases. */
public final class Findings {
  private final int limit;
  private final Map<Problem, Long> counts = new EnumMap<>(Problem.class);
  private final List<String> cases = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private boolean exact = true;

  /** What can be wrong. */
  enum Problem {
    FILE("bad file", "Files that are missing or of the wrong size"),
    DUPLICATE("duplicate", "Keys with more than one row in the table"),
    SOURCE_DUPLICATE("not unique in the source", "Keys with more than one row in the source"),
    MISSING("missing", "Keys only in the source"),
    EXTRA("extra", "Keys only in the table"),
    DIFFERENT("differs", "Keys whose rows differ");

    private final String label;
    private final String total;

    Problem(String label, String total) {
      this.label = label;
      this.total = total;
    }
  }

  Findings(int limit) {
    this.limit = limit;
  }

  /** Whether nothing is known to be wrong. */
  public boolean isClean() {
    return counts.isEmpty();
  }

  /** Whether every row and column was compared with the source, and all are equal. */
  public boolean isExact() {
    return isClean() && exact;
  }

  /** The report: cases, totals, notes. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>(cases);
    long unlisted = counts.values().stream().mapToLong(count -> count).sum() - cases.size();
    if (unlisted > 0) {
      lines.add("... and " + Text.count(unlisted) + " more; --limit lists more of them.");
    }
    counts.forEach((problem, count) -> lines.add(problem.total + ": " + Text.count(count)));
    lines.addAll(notes);
    return lines;
  }

  void add(Problem problem, String subject) {
    counts.merge(problem, 1L, Long::sum);
    if (cases.size() < limit) {
      cases.add(problem.label + ": " + subject);
    }
  }

  void note(String note) {
    notes.add(note);
  }

  /** Records that something was left unchecked. */
  void leaveUnproved() {
    exact = false;
  }
}
