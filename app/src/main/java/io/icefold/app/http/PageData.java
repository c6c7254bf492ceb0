package io.icefold.app.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefold.compaction.CompactionReport;
import io.icefold.compaction.ReadBound;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What the status page shows, as JSON: a line for every table, and one table in full. */
final class PageData {
  private PageData() {}

  /** Where no table is named {@code chosen}, the one most in need of attention is given in full. */
  static String json(
      Ingest.Health health, List<TableStatus> tables, History history, String chosen) {
    ObjectNode page = JsonNodeFactory.instance.objectNode();
    page.put("now", System.currentTimeMillis())
        .put("ready", health.ready())
        .put("problem", health.problem());
    List<TableStatus> worstFirst =
        tables.stream()
            .sorted(Comparator.comparingInt(PageData::calm).thenComparing(TableStatus::table))
            .toList();
    ArrayNode lines = page.putArray("tables");
    worstFirst.forEach(table -> summarize(table, upToNow(history, table), lines.addObject()));
    worstFirst.stream()
        .filter(table -> table.table().equals(chosen))
        .findFirst()
        .or(() -> worstFirst.stream().findFirst())
        .ifPresent(table -> detail(table, upToNow(history, table), page.putObject("chosen")));
    return page.toString();
  }

  /** The newest sample may be a step old, so the present is added. */
  private static List<History.Sample> upToNow(History history, TableStatus table) {
    List<History.Sample> samples = new ArrayList<>(history.of(table.table()));
    samples.add(History.Sample.of(Instant.now(), table));
    return samples;
  }

  private static int calm(TableStatus table) {
    return switch (table.state()) {
      case STOPPED -> 0;
      case RETRYING -> 1;
      case HELD_BACK -> 2;
      case STARTING, RUNNING -> table.stalled() ? 1 : table.inexact().isEmpty() ? 4 : 3;
    };
  }

  private static void summarize(TableStatus table, List<History.Sample> past, ObjectNode json) {
    boolean stalled = table.stalled() && table.state() == TableStatus.State.RUNNING;
    json.put("name", table.table())
        .put("state", stalled ? "stalled" : Metrics.label(table.state()))
        .put("exact", table.inexact().isEmpty())
        .put("rate", History.rate(past, past.size() - 1))
        .put("lagRecords", table.lagRecords())
        .put("lagMillis", table.lagTime().toMillis())
        .put("boundUsed", ReadBound.used(table.files(), table.writers()));
  }

  private static void detail(TableStatus table, List<History.Sample> past, ObjectNode json) {
    summarize(table, past, json);
    Instant lastCommit = table.lastCommit();
    json.put("topic", table.topic())
        .put("problem", table.problem())
        .put("lastCommit", lastCommit == null ? null : lastCommit.toEpochMilli())
        .put("liveRows", table.files().storedRows() - table.files().deadRows())
        .put("storedBytes", table.files().storedBytes())
        .put("deadLetters", table.counters().deadLetters());
    table.inexact().forEach(json.putArray("inexact")::add);
    table.partitions().forEach(json.putArray("partitions")::add);
    json.putObject("bounds")
        .put("deadShare", ReadBound.MAX_DEAD_SHARE)
        .put("equalityCommits", ReadBound.MAX_EQUALITY_COMMITS * table.writers())
        .put("smallFiles", ReadBound.MAX_SMALL_FILES);

    ArrayNode points = json.putArray("history");
    for (int i = 0; i < past.size(); i++) {
      History.Sample sample = past.get(i);
      points
          .addObject()
          .put("at", sample.at())
          .put("rate", History.rate(past, i))
          .put("lag", sample.lag())
          .put("dataFiles", sample.dataFiles())
          .put("deleteFiles", sample.deleteFiles())
          .put("deadShare", sample.deadShare())
          .put("equalityCommits", sample.equalityCommits())
          .put("smallFiles", sample.smallFiles());
    }

    ArrayNode compactions = json.putArray("compactions");
    for (CompactionReport report : table.recentCompactions()) {
      compactions
          .addObject()
          .put("at", report.at().toEpochMilli())
          .put("action", report.action())
          .put("reason", report.reason())
          .put("filesRemoved", report.filesRemoved())
          .put("filesAdded", report.filesAdded())
          .put("bytesWritten", report.bytesWritten())
          .put("tookMillis", report.took().toMillis());
    }
  }
}
