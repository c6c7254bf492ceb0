package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.columns.LocalFileIO;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.Running;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A deployment with an upsert table, and an append table in which a repeated batch would show. */
abstract class LakeTest {
  final Orders orders = new Orders("orders", Orders.Key.UUID);
  final Orders events = new Orders("events", Orders.Key.NONE);
  Path folder;
  Icefold icefold;
  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  @BeforeEach
  void deploy(@TempDir Path temporary) {
    folder = temporary;
    icefold = new Icefold(folder);
  }

  @AfterEach
  void tearDown() throws Exception {
    icefold.close();
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    open.push(resource);
    return resource;
  }

  void configure(Map<String, String> catalog) {
    icefold.configure(
        "catalog: %s\ndefaults: {commit-interval: 100ms}\ntables:\n%s%s",
        new ObjectMapper().valueToTree(catalog).toString(),
        orders.route("partition-by: [status]"),
        events.route(""));
  }

  RestServer restOnDisk() throws Exception {
    return closeLater(
        new RestServer(
            folder,
            Map.of(
                "warehouse",
                folder.resolve("lake").toUri().toString(),
                "io-impl",
                LocalFileIO.class.getName())));
  }

  /** Iceberg's own client for a catalog, with none of icefold's code. */
  Catalog reader(Map<String, String> properties) {
    Catalog catalog = CatalogUtil.buildIcebergCatalog("icefold", properties, null);
    closeLater((AutoCloseable) catalog);
    return catalog;
  }

  static Map<String, String> with(Map<String, String> properties, String... pairs) {
    Map<String, String> all = new HashMap<>(properties);
    for (int i = 0; i < pairs.length; i += 2) {
      all.put(pairs[i], pairs[i + 1]);
    }
    return all;
  }

  void change() {
    orders.change(300);
    events.change(50);
  }

  void assertMirroredIn(Catalog catalog) {
    for (Orders source : List.of(orders, events)) {
      source.assertMirroredIn(catalog);
      Snapshots.assertNoFileMissing(catalog.loadTable(source.table));
    }
  }

  void awaitMirroredIn(Catalog catalog) {
    orders.awaitMirroredIn(catalog);
    events.awaitMirroredIn(catalog);
  }

  /**
   * Feeds a running instance, round by round, until it has folded and rewritten the upsert table.
   */
  void changeUntilRewritten(Catalog catalog) {
    for (int round = 0;
        round < 2 || !Snapshots.hasRewrite(catalog.loadTable(orders.table));
        round++) {
      assertThat(round).as("rounds without a rewrite").isLessThan(50);
      change();
      awaitMirroredIn(catalog);
    }
  }

  /** The main job: inserts, updates that move rows, deletes, and compaction. */
  @SuppressWarnings("try")
  void runMainJob(Catalog catalog) {
    try (Running instance = new Running(icefold)) {
      changeUntilRewritten(catalog);
    }
    assertMirroredIn(catalog);
  }
}
