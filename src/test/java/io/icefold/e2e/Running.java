package io.icefold.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.app.config.Config;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** An instance on a thread of this JVM, whose catalog a test can hold. */
public final class Running implements AutoCloseable {
  private final Ingest ingest;
  private final CompletableFuture<Void> ended;
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  public Running(Icefold icefold) {
    Catalog catalog = icefold.catalog();
    ingest =
        new Ingest(
            Config.load(icefold.config()).ingest(),
            () -> {
              gate.join();
              return catalog;
            });
    ended = CompletableFuture.runAsync(ingest::run, task -> new Thread(task, "instance").start());
  }

  public static void await(ThrowingRunnable assertion) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(100))
        .untilAsserted(assertion);
  }

  /** Keeps the instance from opening any table that it does not have open. */
  public void holdBack() {
    gate = new CompletableFuture<>();
  }

  public void release() {
    gate.complete(null);
  }

  public List<TableStatus> tables() {
    return ingest.tables();
  }

  public Ingest.Health health() {
    return ingest.health();
  }

  public void awaitTable(String name, Consumer<TableStatus> assertion) {
    await(
        () ->
            assertThat(tables())
                .filteredOn(table -> table.table().equals(name))
                .singleElement()
                .satisfies(assertion));
  }

  @Override
  public void close() {
    release();
    ingest.stop();
    ended.join();
    ingest.close();
  }
}
