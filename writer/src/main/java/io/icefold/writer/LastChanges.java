package io.icefold.writer;

import io.icefold.columns.Keys;
import java.util.Arrays;

/**
 * A batch's rows grouped by key, the keys in order and each key's rows in arrival order.
 *
 * @param ends for each distinct key, where its rows end in {@code order}
 */
@SuppressWarnings("ArrayRecordComponent")
record LastChanges(Keys keys, int[] order, int[] ends) {

  static LastChanges of(Keys keys) {
    int[] order = keys.sortedOrder();
    int[] ends = new int[order.length];
    int count = 0;
    for (int i = 1; i <= order.length; i++) {
      if (i == order.length || keys.compare(order[i - 1], keys, order[i]) != 0) {
        ends[count++] = i;
      }
    }
    return new LastChanges(keys, order, Arrays.copyOf(ends, count));
  }

  int start(int key) {
    return key == 0 ? 0 : ends[key - 1];
  }

  /** For each distinct key, its last row. */
  int[] lastRows() {
    int[] rows = new int[ends.length];
    Arrays.setAll(rows, key -> order[ends[key] - 1]);
    return rows;
  }
}
