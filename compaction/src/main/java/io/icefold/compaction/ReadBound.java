package io.icefold.compaction;

/** The most debt that a writer may add a commit to. */
public final class ReadBound {
  /** Per writing instance. */
  public static final int MAX_EQUALITY_COMMITS = 4;

  public static final double MAX_DEAD_SHARE = 1.0 / 3;

  /** Per partition. */
  public static final int MAX_SMALL_FILES = 64;

  private ReadBound() {}

  /** Whether a writer, this many of whose commits are still to be folded, may make another. */
  public static boolean admitsCommit(TableStats stats, int ownEqualityCommits) {
    return ownEqualityCommits < MAX_EQUALITY_COMMITS
        && stats.deadShare() <= MAX_DEAD_SHARE
        && stats.mostSmallFiles() < MAX_SMALL_FILES;
  }

  /** How much of the bound is used, by its tightest part: 1 is at the bound. */
  public static double used(TableStats stats, int writers) {
    double equality = (double) stats.equalityCommits() / (MAX_EQUALITY_COMMITS * writers);
    double small = (double) stats.mostSmallFiles() / MAX_SMALL_FILES;
    return Math.max(stats.deadShare() / MAX_DEAD_SHARE, Math.max(equality, small));
  }
}
