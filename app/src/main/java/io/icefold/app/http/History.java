package io.icefold.app.http;

import io.icefold.compaction.TableStats;
import io.icefold.writer.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Each table's recent past, for the page's charts. It starts fine-grained, so that a young instance
 * has something to show, and coarsens until it spans about an hour.
 */
final class History {
  static final int MAX_SAMPLES = 240;
  private static final Duration FINEST_STEP = Duration.ofSeconds(1);
  private static final Duration COARSEST_STEP = Duration.ofSeconds(16);
  private static final long RATE_WINDOW_MILLIS = 20_000;

  private final Map<String, List<Sample>> samples = new HashMap<>();
  private Duration step = FINEST_STEP;

  /** One table at one moment; {@code records} is a running total. */
  record Sample(
      long at,
      long records,
      float lag,
      int dataFiles,
      int deleteFiles,
      float deadShare,
      int equalityCommits,
      int smallFiles) {

    static Sample of(Instant at, TableStatus table) {
      TableStats files = table.files();
      return new Sample(
          at.toEpochMilli(),
          table.counters().records(),
          (float) table.lagRecords(),
          files.dataFiles(),
          files.equalityDeleteFiles() + files.positionDeleteFiles() + files.deletionVectors(),
          (float) files.deadShare(),
          files.equalityCommits(),
          files.mostSmallFiles());
    }

    /** Keeps the peaks, which are what a reader compares with the bound. */
    Sample merge(Sample later) {
      return new Sample(
          later.at,
          later.records,
          Math.max(lag, later.lag),
          Math.max(dataFiles, later.dataFiles),
          Math.max(deleteFiles, later.deleteFiles),
          Math.max(deadShare, later.deadShare),
          Math.max(equalityCommits, later.equalityCommits),
          Math.max(smallFiles, later.smallFiles));
    }
  }

  /** Adds a sample of each table, forgets all others, and returns when the next one is due. */
  synchronized Duration add(Instant now, List<TableStatus> tables) {
    samples.keySet().retainAll(tables.stream().map(TableStatus::table).collect(Collectors.toSet()));
    boolean full = false;
    for (TableStatus table : tables) {
      List<Sample> past = samples.computeIfAbsent(table.table(), name -> new ArrayList<>());
      if (past.size() == MAX_SAMPLES) {
        past.remove(0);
      }
      past.add(Sample.of(now, table));
      full |= past.size() == MAX_SAMPLES;
    }
    if (full && step.compareTo(COARSEST_STEP) < 0) {
      step = step.multipliedBy(2);
      samples.replaceAll((name, past) -> halve(past));
    }
    return step;
  }

  /** Oldest first. */
  synchronized List<Sample> of(String table) {
    return List.copyOf(samples.getOrDefault(table, List.of()));
  }

  /** Records per second in the moments up to one sample. */
  static double rate(List<Sample> past, int index) {
    if (index < 1) {
      return 0;
    }
    Sample last = past.get(index);
    int first = index - 1;
    while (first > 0 && last.at - past.get(first).at < RATE_WINDOW_MILLIS) {
      first--;
    }
    long records = Math.max(0, last.records - past.get(first).records);
    return 1000.0 * records / Math.max(1, last.at - past.get(first).at);
  }

  private static List<Sample> halve(List<Sample> past) {
    List<Sample> halved = new ArrayList<>();
    for (int i = 0; i < past.size(); i += 2) {
      halved.add(past.get(i).merge(past.get(Math.min(i + 1, past.size() - 1))));
    }
    return halved;
  }
}
