package io.icefold.columns;

/** When a column's page or dictionary is full, and when a dictionary is not worth going on with. */
record PageLimits(
    int pageBytes,
    int pageRows,
    int dictionaryBytes,
    long dictionaryHeapBytes,
    ParquetSink.Effort effort) {
  private static final int MIN_SHARE_BYTES = 8 << 10;

  /** Each column gets a share of the row group's size, so that memory does not grow with width. */
  static PageLimits of(ParquetSink.Options options, int columns) {
    long share = Math.max(MIN_SHARE_BYTES, options.rowGroupBytes() / Math.max(1, columns));
    return new PageLimits(
        (int) Math.min(options.pageBytes(), share),
        options.pageRows(),
        (int) Math.min(options.dictionaryBytes(), 2 * share),
        4 * share,
        options.effort());
  }

  /**
   * Whether a sample repeats itself too little. Among n values drawn from d, about n²/2d are
   * repeats, so the sample tells d. A dictionary of few entries is quicker than compressing the
   * values; a large one misses the cache, and saves only space.
   */
  boolean tooDistinct(int distinct, int sampled) {
    long largestDictionary = effort == ParquetSink.Effort.FAST ? 10_000 : 500_000;
    long expectedRepeats = (long) sampled * sampled / (2 * largestDictionary);
    return expectedRepeats >= 16 && sampled - distinct < Math.min(expectedRepeats, sampled / 20);
  }
}
