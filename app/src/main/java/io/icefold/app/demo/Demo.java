package io.icefold.app.demo;

import static java.util.Objects.requireNonNull;

import io.icefold.app.catalog.LazyCatalog;
import io.icefold.app.config.Config;
import io.icefold.app.console.Grid;
import io.icefold.app.console.Logging;
import io.icefold.app.console.Terminal;
import io.icefold.app.console.Text;
import io.icefold.app.http.StatusServer;
import io.icefold.commit.Progress;
import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import io.icefold.compaction.TableStats;
import io.icefold.ingest.Ingest;
import io.icefold.ingest.KafkaSettings;
import io.icefold.writer.TableStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Runs a shop, a broker and the pipeline, then compares the tables with the shop's rows. */
public final class Demo {
  private static final int PARTITIONS = 3;
  private static final long TICK_MILLIS = 100;
  private static final Duration LONGEST_BURST = Duration.ofMillis(300);
  private static final Duration CATCH_UP_LIMIT = Duration.ofMinutes(5);
  private static final String CONFIG =
      """
      kafka:
        bootstrap.servers: %s # the demo's broker, which ends with it
      defaults:
        commit-interval: 2s
      tables:
        - topic-pattern: 'shop\\.public\\.(.+)'
          table: shop.$1
      """;

  private final Path folder;
  private final Duration length;
  private final int rate;
  private final PrintWriter out;
  private final AtomicReference<@Nullable Exception> sendFailure = new AtomicReference<>();
  private volatile boolean open = true;
  private long changes;

  public Demo(Path folder, Duration length, int rate, PrintWriter out) {
    this.folder = folder;
    this.length = length;
    this.rate = rate;
    this.out = out;
  }

  /** Ends the changes early, from any thread; the comparison still follows. */
  public void closeShop() {
    open = false;
  }

  /** Returns whether every table equals the shop's. */
  public boolean run() throws IOException, InterruptedException {
    Logging.hushRoutine();
    Terminal.print("Starting Kafka...");
    Path logs = Files.createDirectory(folder.resolve("kafka"));
    Path file = folder.resolve("icefold.yaml");
    try (EmbeddedBroker broker = EmbeddedBroker.start(logs);
        KafkaProducer<byte[], byte[]> producer =
            new KafkaProducer<>(KafkaSettings.producer(broker.clientSettings()))) {
      Shop shop = new Shop(record -> send(producer, record));
      shop.tables().forEach(table -> broker.createTopic(table.topic(), PARTITIONS));
      Config config =
          Config.load(Files.writeString(file, CONFIG.formatted(broker.bootstrapServers())));
      try (LazyCatalog catalog = new LazyCatalog(config.catalog())) {
        follow(shop, config, catalog);
        boolean equal = compare(shop, catalog.get());
        out.println("Look around: icefold scan " + file + " shop.orders --limit 10");
        return equal;
      }
    } finally {
      PathUtils.deleteDirectory(logs);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
  private void send(KafkaProducer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
    producer.send(record, (sent, failure) -> sendFailure.compareAndSet(null, failure));
  }

  private void follow(Shop shop, Config config, LazyCatalog catalog) throws InterruptedException {
    try (Ingest ingest = new Ingest(config.ingest(), catalog);
        StatusServer server =
            StatusServer.start(requireNonNull(config.http()), ingest::tables, ingest::health)) {
      Terminal.print(
          "A shop's changes now flow through Kafka into Iceberg. Status page: " + server.url());
      CompletableFuture<Void> pipeline =
          CompletableFuture.runAsync(
              ingest::run, task -> new Thread(task, "icefold-ingest").start());
      try {
        shop.snapshot();
        trade(shop, ingest, pipeline, catalog);
        Terminal.show(List.of());
        out.println();
        out.println(Text.count(changes, "change") + ", " + Dashboard.totals(ingest.tables()) + ".");
      } finally {
        ingest.stop();
        pipeline.join();
      }
    }
  }

  private void trade(
      Shop shop, Ingest ingest, CompletableFuture<Void> pipeline, LazyCatalog catalog)
      throws InterruptedException {
    Dashboard dashboard = new Dashboard(length);
    long start = System.nanoTime();
    while (open || !isSettled(shop, catalog.get())) {
      Thread.sleep(TICK_MILLIS);
      Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
      if (open) {
        long due = Math.min(elapsed.toMillis(), length.toMillis()) * rate / 1000;
        // A slow machine gets a lower rate, and still redraws and ends on time.
        long until = System.nanoTime() + LONGEST_BURST.toNanos();
        for (; changes < due && System.nanoTime() - until < 0; changes++) {
          shop.trade();
        }
      }
      if (elapsed.compareTo(length) >= 0) {
        closeShop();
      }
      dashboard.show(elapsed, changes, ingest.tables());
      if (pipeline.isDone() || elapsed.compareTo(length.plus(CATCH_UP_LIMIT)) > 0) {
        throw new IcefoldException(
            "The pipeline did not catch up with the shop; see the log above.");
      }
      requireSound(ingest.tables());
    }
  }

  private void requireSound(List<TableStatus> tables) {
    Exception failure = sendFailure.get();
    if (failure != null) {
      throw new IcefoldException(
          "Kafka did not take the shop's changes: " + Failures.describe(failure), failure);
    }
    for (TableStatus table : tables) {
      if (table.state() == TableStatus.State.STOPPED) {
        throw new IcefoldException(table.table() + " stopped: " + table.problem());
      }
    }
  }

  /** Whether every record is in its table, with the deletes folded. */
  private static boolean isSettled(Shop shop, Catalog catalog) {
    for (ShopTable source : shop.tables()) {
      if (!catalog.tableExists(source.table())) {
        return false;
      }
      Table table = catalog.loadTable(source.table());
      long applied =
          Progress.of(table).stream()
              .flatMap(progress -> progress.offsets().values().stream())
              .mapToLong(Long::longValue)
              .sum();
      if (applied < source.records() || TableStats.of(table).equalityDeleteFiles() > 0) {
        return false;
      }
    }
    return true;
  }

  private boolean compare(Shop shop, Catalog catalog) throws IOException {
    Grid grid =
        new Grid(
            List.of("TABLE", "SHOP ROWS", "TABLE ROWS", "DATA FILES", "DELETE FILES", "RESULT"));
    boolean allEqual = true;
    for (ShopTable source : shop.tables()) {
      Table table = catalog.loadTable(source.table());
      List<List<Object>> stored = read(table, source.columnNames());
      boolean equal =
          stored.size() == source.rows().size() && new HashSet<>(stored).containsAll(source.rows());
      allEqual &= equal;
      TableStats files = TableStats.of(table);
      grid.add(
          List.of(
              source.table().toString(),
              Text.count(source.rows().size()),
              Text.count(stored.size()),
              Text.count(files.dataFiles()),
              Text.count(files.equalityDeleteFiles() + files.positionDeleteFiles()),
              equal ? "equal" : "DIFFERENT"));
    }
    out.println();
    grid.drain().forEach(out::println);
    out.println();
    out.println(
        allEqual
            ? "Every table equals the shop's rows, as read by Iceberg's own reader."
            : "A table differs from the shop's rows. That is a bug in icefold; please report it.");
    return allEqual;
  }

  private static List<List<Object>> read(Table table, List<String> columns) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(record -> rows.add(columns.stream().map(record::getField).toList()));
    }
    return rows;
  }
}
