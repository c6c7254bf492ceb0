package io.icefold.bench.workload;

import java.util.stream.LongStream;

/** Repeatable randomness without state, so that any version of any row can be made again. */
final class Bits {
  private static final String CONSONANTS = "bcdfghklmnprstvz";
  private static final String VOWELS = "aeio";
  private static final String[] VOCABULARY =
      LongStream.range(0, 64).mapToObj(i -> word(i, 2 + (int) (i % 3))).toArray(String[]::new);

  private Bits() {}

  /** The finalizer of SplitMix64. */
  static long mix(long value) {
    long z = value * 0x9e3779b97f4a7c15L + 1;
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }

  /** The same pronounceable word for the same number; at most ten syllables. */
  static String word(long number, int syllables) {
    char[] letters = new char[2 * syllables];
    long bits = mix(number);
    for (int i = 0; i < letters.length; bits >>>= 6) {
      letters[i++] = CONSONANTS.charAt((int) (bits & 15));
      letters[i++] = VOWELS.charAt((int) (bits >>> 4 & 3));
    }
    return new String(letters);
  }

  /** Words from a small vocabulary, which compress about as well as prose. */
  static String prose(long seed, int length) {
    StringBuilder text = new StringBuilder(length + 10);
    for (long bits = seed; text.length() < length; bits = mix(bits)) {
      text.append(VOCABULARY[(int) (bits & 63)]).append(' ');
    }
    return text.append('.').toString();
  }
}
