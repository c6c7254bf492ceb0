package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.commit.Progress;
import io.icefold.common.MemoryBudget;
import io.icefold.compaction.TableStats;
import io.icefold.compaction.Workspace;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.ChangeLog;
import io.icefold.writer.DeadLetters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** A source, its topic, a catalog and a storage, with every commit checked. */
final class World implements AutoCloseable {
  final Setup setup;
  final MemoryLog log;
  final Database database;
  final Storage storage;
  final CatalogServer catalog;
  final OtherTool otherTool;
  final Invariants invariants;
  @Nullable DeadLetters deadLetters;
  private final Random random;
  private final List<Workspace> workspaces = new ArrayList<>();
  private Instant now;
  private int changes;

  World(Setup setup) {
    this.setup = setup;
    this.now = setup.start;
    this.random = new Random(setup.seed);
    this.log = new MemoryLog(setup.partitions);
    this.database = new Database(log, setup.shape);
    this.storage = new Storage(this::now);
    this.catalog = new CatalogServer(storage, setup.protocol);
    this.otherTool = new OtherTool(catalog);
    this.invariants = new Invariants(catalog, storage, log, setup.shape, setup.mode);
    if (setup.uncheckedCommits) {
      catalog.onCommit = () -> {};
    }
  }

  static World where(Consumer<Setup> changes) {
    Setup setup = new Setup();
    changes.accept(setup);
    return new World(setup);
  }

  Instant now() {
    return now;
  }

  void pass(Duration time) {
    now = now.plus(time);
  }

  Set<Integer> allPartitions() {
    return IntStream.range(0, log.partitionCount()).boxed().collect(Collectors.toSet());
  }

  /** Starts a process that holds every partition. */
  Instance start() {
    return start(allPartitions());
  }

  Instance start(Set<Integer> partitions) {
    Workspace workspace = new Workspace(new MemoryBudget(setup.heapBytes), this::now, random);
    workspaces.add(workspace);
    return new Instance(this, setup.settings(), workspace, partitions);
  }

  /** Inserts or updates the rows of these keys, and leaves their bodies alone. */
  void change(int from, int to) {
    for (int key = from; key < to; key++) {
      database.put(key, "open", ++changes);
    }
  }

  void commit(Instance instance, int from, int to) {
    change(from, to);
    instance.catchUp();
  }

  Table table() {
    return catalog.table();
  }

  TableStats stats() {
    return TableStats.of(table());
  }

  /** Reads the table the plainest way, and compares it with the source as it is now. */
  void assertMatchesSource() {
    invariants.verify();
    Table table = table();
    assertThat(Progress.of(table).orElseThrow().offsets().values())
        .as("offsets")
        .containsExactlyElementsOf(
            log.ranges().stream()
                .map(ChangeLog.Range::end)
                .limit(Progress.of(table).orElseThrow().partitions().size())
                .toList());
    List<Map<String, Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(record -> rows.add(GenericScan.values(table.schema(), record)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Shape shape = setup.shape.at(table.properties().get(TableSchema.HISTORY_PROPERTY));
    Invariants.assertSameRows(
        rows,
        shape.append()
            ? invariants.expectedRows(table)
            : database.rows().values().stream().map(shape::values).toList());
  }

  /** The files on storage that the table does not name. */
  Set<String> strays() {
    Set<String> strays = new TreeSet<>(storage.locations());
    strays.removeAll(invariants.named());
    catalog.metadata().previousFiles().forEach(entry -> strays.remove(entry.file()));
    return strays;
  }

  @Override
  public void close() {
    workspaces.forEach(Workspace::close);
    invariants.verify();
  }
}
