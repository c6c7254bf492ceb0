package io.icefold.compaction;

/**
 * What the policy knows of a data file.
 *
 * @param run shared by the files that one job wrote
 * @param overlaps whether its range in the sort order overlaps a file of another run
 * @param mustGo whether it must be rewritten whatever that costs, to purge values
 */
record FileStats(
    String location,
    String run,
    long bytes,
    long rows,
    long deadRows,
    int deleteFiles,
    boolean overlaps,
    boolean mustGo) {

  double deadShare() {
    return rows == 0 ? 1 : (double) deadRows / rows;
  }

  long deadBytes() {
    return (long) (bytes * deadShare());
  }

  long liveBytes() {
    return bytes - deadBytes();
  }
}
