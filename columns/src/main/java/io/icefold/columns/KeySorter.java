package io.icefold.columns;

import java.util.Arrays;

/**
 * A stable radix sort, most significant bits first. It takes keys 8 bytes at a time and spends no
 * pass on bits that they all share, so dense ids and random UUIDs both need about two passes.
 */
final class KeySorter {
  private static final int MAX_DIGIT_BITS = 11;
  private static final int INSERTION_SORT_LIMIT = 24;

  /** Beyond this many equal leading bytes, comparing whole keys is quicker and bounds the stack. */
  private static final int MAX_RADIX_BYTES = 128;

  private final Keys keys;
  private final int[] order;
  private final long[] words;
  private final int[] spareOrder;
  private final long[] spareWords;

  private KeySorter(Keys keys, int[] order) {
    this.keys = keys;
    this.order = order;
    this.words = new long[order.length];
    this.spareOrder = new int[order.length];
    this.spareWords = new long[order.length];
    Arrays.setAll(words, keys::prefix);
  }

  static int[] sort(Keys keys) {
    int[] order = new int[keys.size()];
    Arrays.setAll(order, i -> i);
    if (!keys.isSorted()) {
      new KeySorter(keys, order).sortFrom(0, 0, order.length);
    }
    return order;
  }

  /** Sorts a range whose keys agree before byte {@code depth}, and whose words hold the next 8. */
  private void sortFrom(int depth, int from, int to) {
    sortWords(from, to);
    if (keys.prefixIsWhole()) {
      return;
    }
    int start = from;
    while (start < to) {
      int end = start + 1;
      while (end < to && words[end] == words[start]) {
        end++;
      }
      if (end - start > 1) {
        breakTies(depth + Long.BYTES, start, end);
      }
      start = end;
    }
  }

  private void breakTies(int depth, int from, int to) {
    if (depth > MAX_RADIX_BYTES) {
      Integer[] boxed = Arrays.stream(order, from, to).boxed().toArray(Integer[]::new);
      Arrays.sort(boxed, (left, right) -> keys.compare(left, keys, right));
      for (int i = from; i < to; i++) {
        order[i] = boxed[i - from];
      }
      return;
    }
    boolean anyLonger = false;
    for (int i = from; i < to; i++) {
      int rest = keys.length(order[i]) - depth;
      anyLonger |= rest > 0;
      words[i] = Bytes.prefix(keys.data.array, keys.offset(order[i]) + depth, rest);
    }
    if (anyLonger) {
      sortFrom(depth, from, to);
    } else {
      // Words are padded with zeros, so these keys can differ only in trailing zeros.
      for (int i = from; i < to; i++) {
        words[i] = keys.length(order[i]);
      }
      sortWords(from, to);
    }
  }

  private void sortWords(int from, int to) {
    if (to - from <= INSERTION_SORT_LIMIT) {
      insertionSort(from, to);
      return;
    }
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      min = Math.min(min, words[i]);
      max = Math.max(max, words[i]);
    }
    if (min == max) {
      return;
    }
    int digitBits = Math.min(MAX_DIGIT_BITS, bitLength(to - from));
    int shift = Math.max(0, bitLength(max - min) - digitBits);
    int[] ends = distribute(from, to, min, shift, (int) ((max - min) >>> shift) + 1);
    if (shift > 0) {
      int start = from;
      for (int end : ends) {
        if (end - start > 1) {
          sortWords(start, end);
        }
        start = end;
      }
    }
  }

  /** One counting pass. Returns where each bucket ends. */
  private int[] distribute(int from, int to, long min, int shift, int buckets) {
    int[] next = new int[buckets];
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - min) >>> shift)]++;
    }
    int start = from;
    for (int bucket = 0; bucket < buckets; bucket++) {
      int count = next[bucket];
      next[bucket] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int at = next[(int) ((words[i] - min) >>> shift)]++;
      spareWords[at] = words[i];
      spareOrder[at] = order[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareOrder, from, order, from, to - from);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int key = order[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        order[at] = order[at - 1];
      }
      words[at] = word;
      order[at] = key;
    }
  }

  private static int bitLength(long unsigned) {
    return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
  }
}
