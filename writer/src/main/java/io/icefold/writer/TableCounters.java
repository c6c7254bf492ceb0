package io.icefold.writer;

import io.icefold.compaction.CompactionReport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A table's totals since the process started. Any thread may read and add. */
public final class TableCounters {
  private static final int REPORTS_KEPT = 20;

  private final Deque<CompactionReport> reports = new ArrayDeque<>();
  private long records;
  private long commits;
  private Duration commitTime = Duration.ZERO;
  private long rowsWritten;
  private long keysDeleted;
  private long bytesWritten;
  private long equalityFilesFolded;
  private long rewrites;
  private long bytesRewritten;
  private Duration heldBack = Duration.ZERO;
  private long deadLetters;

  synchronized void committed(long batchRecords, Flush flush, Duration took) {
    records += batchRecords;
    commits++;
    commitTime = commitTime.plus(took);
    rowsWritten += flush.rowsWritten();
    keysDeleted += flush.keysDeleted();
    bytesWritten += flush.bytesWritten();
  }

  synchronized void compacted(CompactionReport report) {
    equalityFilesFolded += report.equalityFilesFolded();
    if (report.action().equals("rewrite")) {
      rewrites++;
      bytesRewritten += report.bytesWritten();
    }
    reports.addFirst(report);
    if (reports.size() > REPORTS_KEPT) {
      reports.removeLast();
    }
  }

  synchronized void heldBack(Duration time) {
    heldBack = heldBack.plus(time);
  }

  synchronized void deadLetter() {
    deadLetters++;
  }

  public synchronized TableStatus.Counters totals() {
    return new TableStatus.Counters(
        records,
        commits,
        commitTime,
        rowsWritten,
        keysDeleted,
        bytesWritten,
        equalityFilesFolded,
        rewrites,
        bytesRewritten,
        heldBack,
        deadLetters);
  }

  public synchronized List<CompactionReport> recentCompactions() {
    return List.copyOf(reports);
  }
}
