package io.icefold.app.verify;

import io.icefold.app.verify.Findings.Problem;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells lag from damage. It reads the keys in doubt from the source, lets the table catch up, reads
 * them from the table, and then from the source again. A row that equals either reading is right. A
 * row that equals neither is wrong if the source did not change, and otherwise proves nothing.
 */
final class SecondLook {
  static final int MAX_ROUNDS = 4;

  private final Layout layout;
  private final Side source;
  private final Side table;
  private final CatchUp catchUp;
  private final Findings findings;
  private long changing;
  private boolean foundDamage;

  /** Yields at least the rows of the given keys. */
  @FunctionalInterface
  interface Side {
    void read(Set<String> keys, Consumer<@Nullable Object[]> consumer);
  }

  SecondLook(Layout layout, Side source, Side table, CatchUp catchUp, Findings findings) {
    this.layout = layout;
    this.source = source;
    this.table = table;
    this.catchUp = catchUp;
    this.findings = findings;
  }

  /** Adds to the findings those of the keys that really differ. */
  void examine(Collection<String> suspects) throws InterruptedException {
    Set<String> open = new TreeSet<>(suspects);
    Map<String, long[]> before = read(source, open);
    for (int round = 1; !open.isEmpty(); round++) {
      CatchUp.Outcome waited = catchUp.await();
      Map<String, long[]> stored = read(table, open);
      Map<String, long[]> after = read(source, open);
      Map<String, long[]> earlier = before;
      open.removeIf(key -> same(stored, earlier, key) || same(stored, after, key));

      boolean moving = waited.busy() || open.stream().anyMatch(key -> !same(earlier, after, key));
      if (!moving || waited.problem() != null || round == MAX_ROUNDS) {
        for (String key : open) {
          if (same(earlier, after, key)) {
            report(key, after.get(key), stored.get(key), waited);
          } else {
            changing++;
          }
        }
        return;
      }
      before = after;
    }
  }

  boolean hasFoundDamage() {
    return foundDamage;
  }

  /** The keys so far whose source rows changed between every two readings. */
  long changing() {
    return changing;
  }

  private void report(
      String key, long @Nullable [] wanted, long @Nullable [] stored, CatchUp.Outcome waited) {
    foundDamage = true;
    String name = RowKeys.describe(layout, key);
    if (wanted == null || stored == null) {
      findings.add(wanted == null ? Problem.EXTRA : Problem.MISSING, name);
    } else {
      String columns =
          IntStream.range(0, wanted.length)
              .filter(i -> wanted[i] != stored[i])
              .mapToObj(i -> layout.columns().get(i).name())
              .collect(Collectors.joining(", "));
      findings.add(Problem.DIFFERENT, name + " in " + columns);
    }
    if (waited.problem() != null) {
      findings.note("The differences may be lag: " + waited.problem());
    } else if (waited.busy()) {
      findings.note("The source is being written. If the connector is behind, raise --settle.");
    }
  }

  private Map<String, long[]> read(Side side, Set<String> keys) {
    Set<String> wanted = new HashSet<>(keys);
    Map<String, long[]> rows = new HashMap<>();
    side.read(
        keys,
        row -> {
          String key = RowKeys.of(layout, row);
          if (wanted.contains(key)) {
            rows.put(key, Fingerprints.ofColumns(row));
          }
        });
    return rows;
  }

  private static boolean same(Map<String, long[]> one, Map<String, long[]> other, String key) {
    return Arrays.equals(one.get(key), other.get(key));
  }
}
