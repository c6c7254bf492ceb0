package io.icefold.app.http;

import io.icefold.compaction.ReadBound;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import io.icefold.writer.TableStatus.Counters;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * The tables' figures as Prometheus metrics. They are read when scraped, so they cost no upkeep.
 */
final class Metrics {
  static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Supplier<List<TableStatus>> tables;

  /** Read once per scrape, so that all of its metrics describe one moment. */
  private List<TableStatus> scraped = List.of();

  Metrics(Supplier<List<TableStatus>> tables, Supplier<Ingest.Health> health) {
    this.tables = tables;
    JvmMemoryMetrics.builder().register(registry);
    JvmGarbageCollectorMetrics.builder().register(registry);
    ProcessMetrics.builder().register(registry);
    GaugeWithCallback.builder()
        .name("icefold_ready")
        .help("1 while /health/ready passes.")
        .callback(out -> out.call(flag(health.get().ready())))
        .register(registry);
    registerState();
    registerFiles();
    registerCounters();
  }

  synchronized String scrape() throws IOException {
    scraped = tables.get();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    return text.toString(StandardCharsets.UTF_8);
  }

  static String label(TableStatus.State state) {
    return state.name().toLowerCase(Locale.ROOT);
  }

  private void registerState() {
    Map<String, ToDoubleFunction<TableStatus>> states = new HashMap<>();
    for (TableStatus.State state : TableStatus.State.values()) {
      states.put(label(state), table -> flag(table.state() == state));
    }
    gauges("icefold_table_state", "1 for the state that the table is in.", "state", states);
    gauge(
        "icefold_table_stalled",
        "1 while records wait far longer than the commit interval.",
        table -> flag(table.stalled()));
    gauge(
        "icefold_table_inexact",
        "1 when the table has skipped records.",
        table -> flag(!table.inexact().isEmpty()));
    gauge(
        "icefold_assigned_partitions",
        "Kafka partitions that this instance holds.",
        table -> table.partitions().size());
    gauge(
        "icefold_lag_records",
        "Records in those partitions that are not committed.",
        table -> (double) table.lagRecords());
    gauge(
        "icefold_lag_seconds",
        "Age of the oldest record that is not committed.",
        table -> seconds(table.lagTime()));
    gauge(
        "icefold_last_commit_timestamp_seconds",
        "Time of the last commit, or 0.",
        table -> table.lastCommit() == null ? 0 : table.lastCommit().toEpochMilli() / 1e3);
  }

  private void registerFiles() {
    gauges(
        "icefold_files",
        "Files of the current snapshot.",
        "kind",
        Map.of(
            "data", table -> table.files().dataFiles(),
            "equality_deletes", table -> table.files().equalityDeleteFiles(),
            "position_deletes", table -> table.files().positionDeleteFiles(),
            "deletion_vectors", table -> table.files().deletionVectors()));
    gauge(
        "icefold_stored_rows",
        "Rows in data files, dead ones included.",
        table -> (double) table.files().storedRows());
    gauge(
        "icefold_dead_rows",
        "Rows under position deletes or deletion vectors.",
        table -> (double) table.files().deadRows());
    gauge(
        "icefold_stored_bytes",
        "Size of the data and delete files.",
        table -> (double) table.files().storedBytes());
    gauge(
        "icefold_live_bytes",
        "Size of the data files, less their dead rows' share.",
        table -> (double) table.files().liveBytes());
    gauge(
        "icefold_unfolded_commits",
        "Commits whose equality deletes are not folded yet.",
        table -> table.files().equalityCommits());
    gauge(
        "icefold_small_files",
        "Small data files in the partition that has most.",
        table -> table.files().mostSmallFiles());
    gauge(
        "icefold_read_bound_used_ratio",
        "Share of the read bound in use; writers wait at 1.",
        table -> ReadBound.used(table.files(), table.writers()));
  }

  private void registerCounters() {
    count("icefold_records_total", "Kafka records committed.", Counters::records);
    count("icefold_commits_total", "Commits by the writer.", Counters::commits);
    time("icefold_commit_seconds_total", "Time spent in those commits.", Counters::commitTime);
    count("icefold_rows_written_total", "Rows written by the writer.", Counters::rowsWritten);
    count("icefold_keys_deleted_total", "Keys deleted by the writer.", Counters::keysDeleted);
    count("icefold_written_bytes_total", "Bytes written by the writer.", Counters::bytesWritten);
    count(
        "icefold_folded_files_total",
        "Equality delete files folded.",
        Counters::equalityFilesFolded);
    count("icefold_rewrites_total", "Rewrites committed.", Counters::rewrites);
    count("icefold_rewritten_bytes_total", "Bytes written by rewrites.", Counters::bytesRewritten);
    time(
        "icefold_held_back_seconds_total",
        "Time that intake waited for compaction.",
        Counters::heldBack);
    count(
        "icefold_dead_letters_total",
        "Records sent to the dead-letter topic.",
        Counters::deadLetters);
  }

  private void gauge(String name, String help, ToDoubleFunction<TableStatus> value) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames("table")
        .callback(
            out -> scraped.forEach(table -> out.call(value.applyAsDouble(table), table.table())))
        .register(registry);
  }

  private void gauges(
      String name, String help, String label, Map<String, ToDoubleFunction<TableStatus>> values) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames("table", label)
        .callback(
            out -> {
              for (TableStatus table : scraped) {
                values.forEach(
                    (kind, value) -> out.call(value.applyAsDouble(table), table.table(), kind));
              }
            })
        .register(registry);
  }

  private void time(String name, String help, Function<Counters, Duration> value) {
    count(name, help, counters -> seconds(value.apply(counters)));
  }

  private void count(String name, String help, ToDoubleFunction<Counters> value) {
    CounterWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames("table")
        .callback(
            out ->
                scraped.forEach(
                    table -> out.call(value.applyAsDouble(table.counters()), table.table())))
        .register(registry);
  }

  private static double seconds(Duration time) {
    return time.toMillis() / 1e3;
  }

  private static double flag(boolean set) {
    return set ? 1 : 0;
  }
}
