package io.icefold.compaction;

/**
 * The files of one snapshot, in figures.
 *
 * @param equalityCommits commits whose equality deletes are not folded yet
 * @param deadRows rows under position deletes or deletion vectors
 * @param mostSmallFiles the small data files of the partition that has most
 * @param liveBytes the data files' bytes, less the share of their dead rows
 * @param storedBytes the bytes of the snapshot's data and delete files
 */
public record TableStats(
    int dataFiles,
    int equalityDeleteFiles,
    int positionDeleteFiles,
    int deletionVectors,
    int equalityCommits,
    long storedRows,
    long deadRows,
    int mostSmallFiles,
    long liveBytes,
    long storedBytes) {

  public static final TableStats EMPTY = new TableStats(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  public double deadShare() {
    return storedRows == 0 ? 0 : (double) deadRows / storedRows;
  }
}
