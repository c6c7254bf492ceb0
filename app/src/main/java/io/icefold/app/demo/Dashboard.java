package io.icefold.app.demo;

import io.icefold.app.console.Grid;
import io.icefold.app.console.ProgressBar;
import io.icefold.app.console.Terminal;
import io.icefold.app.console.Terminal.Style;
import io.icefold.app.console.Text;
import io.icefold.compaction.CompactionReport;
import io.icefold.compaction.TableStats;
import io.icefold.writer.TableStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Shows the demo at work: redrawn in place on a terminal, and as plain lines anywhere else. */
final class Dashboard {
  private static final String SPARKS = "▁▂▃▄▅▆▇█";
  private static final int TREND_SAMPLES = 16;
  private static final int EVENTS = 6;
  private static final Duration TREND_STEP = Duration.ofSeconds(1);
  private static final Duration PLAIN_STEP = Duration.ofSeconds(2);

  private record Event(String table, CompactionReport report) {}

  private record Sample(Duration at, long changes) {}

  private final Duration length;
  private final Deque<Sample> samples = new ArrayDeque<>(List.of(new Sample(Duration.ZERO, 0)));
  private final Map<String, List<Double>> deadShares = new HashMap<>();
  private Set<Event> printed = Set.of();
  private Duration nextPlain = PLAIN_STEP;

  Dashboard(Duration length) {
    this.length = length;
  }

  void show(Duration elapsed, long changes, List<TableStatus> unsorted) {
    List<TableStatus> tables =
        unsorted.stream().sorted(Comparator.comparing(TableStatus::table)).toList();
    if (elapsed.minus(samples.getLast().at()).compareTo(TREND_STEP) >= 0) {
      sample(new Sample(elapsed, changes), tables);
    }
    List<Event> events =
        tables.stream()
            .flatMap(
                table ->
                    table.recentCompactions().stream()
                        .map(report -> new Event(table.table(), report)))
            .sorted(Comparator.comparing(event -> event.report().at()))
            .toList();
    if (Terminal.isInteractive()) {
      Terminal.show(frame(elapsed, changes, tables, events));
    } else if (elapsed.compareTo(nextPlain) >= 0) {
      nextPlain = nextPlain.plus(PLAIN_STEP);
      Terminal.print(
          String.format("%4s  %s, %s", Text.roughly(elapsed), pace(changes), totals(tables)));
      events.stream()
          .filter(event -> !printed.contains(event))
          .forEach(event -> Terminal.print("      " + describe(event)));
      printed = Set.copyOf(events);
    }
  }

  /** What the pipeline has done so far. */
  static String totals(List<TableStatus> tables) {
    Function<ToLongFunction<TableStatus.Counters>, Long> sum =
        counter -> tables.stream().map(TableStatus::counters).mapToLong(counter).sum();
    return "%s, %s folded, %s"
        .formatted(
            Text.count(sum.apply(TableStatus.Counters::commits), "commit"),
            Text.count(sum.apply(TableStatus.Counters::equalityFilesFolded), "delete file"),
            Text.count(sum.apply(TableStatus.Counters::rewrites), "rewrite"));
  }

  private void sample(Sample sample, List<TableStatus> tables) {
    samples.addLast(sample);
    if (samples.size() > 3) {
      samples.removeFirst();
    }
    for (TableStatus table : tables) {
      List<Double> trend = deadShares.computeIfAbsent(table.table(), name -> new ArrayList<>());
      trend.add(table.files().deadShare());
      trend.subList(0, Math.max(0, trend.size() - TREND_SAMPLES)).clear();
    }
  }

  private String pace(long changes) {
    long millis = Math.max(1, samples.getLast().at().minus(samples.getFirst().at()).toMillis());
    long rate = (samples.getLast().changes() - samples.getFirst().changes()) * 1000 / millis;
    return Text.count(changes, "change") + " (" + Text.count(rate) + "/s)";
  }

  private List<String> frame(
      Duration elapsed, long changes, List<TableStatus> tables, List<Event> events) {
    Duration left = length.minus(elapsed);
    List<String> lines = new ArrayList<>();
    lines.add("");
    lines.add(
        ProgressBar.bar((double) elapsed.toMillis() / length.toMillis(), 32)
            + "  "
            + Style.BOLD.of(pace(changes))
            + Style.DIM.of(
                left.isNegative() ? "  catching up" : "  " + Text.roughly(left) + " left"));
    lines.add("");
    Grid grid =
        new Grid(
            List.of(
                "TABLE", "ROWS", "LAG", "DATA", "EQUALITY", "POSITION", "DEAD", "ROWS OVER TIME"));
    for (TableStatus table : tables) {
      TableStats files = table.files();
      grid.add(
          List.of(
              table.table(),
              Text.count(files.storedRows() - files.deadRows()),
              Text.count(table.lagRecords()),
              Text.count(files.dataFiles()),
              Text.count(files.equalityDeleteFiles()),
              Text.count(files.positionDeleteFiles()),
              Text.percent(files.deadShare()),
              sparkline(deadShares.getOrDefault(table.table(), List.of()))));
    }
    List<String> rows = grid.drain();
    lines.add(Style.DIM.of(rows.get(0)));
    lines.addAll(rows.subList(1, rows.size()));
    lines.add("");
    lines.add(Style.BOLD.of(totals(tables)));
    for (Event event : events.subList(Math.max(0, events.size() - EVENTS), events.size())) {
      lines.add(
          (event.report().action().equals("fold") ? Style.GREEN : Style.YELLOW).of("● ")
              + describe(event));
    }
    return lines;
  }

  /** A full block is half of the rows dead. */
  private static String sparkline(List<Double> shares) {
    StringBuilder line = new StringBuilder();
    shares.forEach(
        share ->
            line.append(
                SPARKS.charAt((int) Math.min(SPARKS.length() - 1, share * 2 * SPARKS.length()))));
    return line.toString();
  }

  private static String describe(Event event) {
    CompactionReport report = event.report();
    return String.format(
        Locale.ROOT,
        "%-7s %-14s %2d -> %d files %4d ms  %s",
        report.action(),
        event.table(),
        report.filesRemoved(),
        report.filesAdded(),
        report.took().toMillis(),
        report.reason());
  }
}
