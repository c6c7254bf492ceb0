package io.icefold.e2e.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.icefold.e2e.Icefold;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.Result;
import io.icefold.e2e.capture.Captured;
import io.icefold.e2e.services.Database;
import io.icefold.e2e.services.Programs;
import io.icefold.e2e.services.Services;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole way from a busy database to a verified table, through changes of shape and crashes. */
class LiveDatabaseTest {
  @TempDir Path folder;

  private Icefold icefold;
  private Database source;
  private IcefoldProcess capture;
  private IcefoldProcess run;

  @BeforeEach
  void deploy() {
    icefold = new Icefold(folder);
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  @Test
  void postgresUnderPgbench() throws Exception {
    source = Services.postgres();
    try (IcefoldProcess setup = pgbench("--initialize", "--quiet")) {
      setup.finish().expect(0);
    }
    source.execute(
        """
        ALTER TABLE pgbench_history ADD id serial PRIMARY KEY;
        CREATE TABLE quiet AS SELECT n AS id, n AS amount FROM generate_series(1, 100) n;
        ALTER TABLE quiet ADD PRIMARY KEY (id)""");
    start();

    try (IcefoldProcess load = pgbench("--no-vacuum", "--client=2", "--rate=200", "--time=600")) {
      disturb("pgbench_history", "pgbench_accounts");
      // The table is always behind while the load runs, and that is no difference.
      verify("pgbench_accounts").expect(0);
      assertThat(load.isAlive()).isTrue();
    }

    for (String table : List.of("history", "accounts", "tellers", "branches")) {
      assertThat(verify("pgbench_" + table).expect(0).out()).contains("equals its source");
    }
    findsPlantedDifferences();
  }

  @Test
  @Tag("soak")
  void mysqlUnderLoad() throws Exception {
    source = Services.mysql();
    source.execute(
        """
        CREATE TABLE quiet (id int PRIMARY KEY, amount int);
        INSERT INTO quiet WITH RECURSIVE s (n) AS (SELECT 1 UNION SELECT n + 1 FROM s WHERE n < 1000) SELECT n, n FROM s;
        CREATE TABLE accounts (aid int PRIMARY KEY, balance decimal(12,2), hash bigint unsigned, rate float, opened date);
        INSERT INTO accounts SELECT id, 0, 18446744073709551615 - id, id / 7, '0024-01-01' FROM quiet;
        CREATE TABLE history (id serial PRIMARY KEY, account int, at datetime(6))""");
    start();

    AtomicBoolean stop = new AtomicBoolean();
    FutureTask<Void> load = new FutureTask<>(() -> transfer(stop));
    new Thread(load).start();
    try {
      disturb("history", "accounts");
      verify("history").expect(0);
    } finally {
      stop.set(true);
      load.get();
    }

    for (String table : List.of("history", "accounts")) {
      assertThat(verify(table).expect(0).out()).contains("equals its source");
    }
    findsPlantedDifferences();
  }

  @Test
  @Tag("soak")
  void theFirstCopyOfMySqlKeepsEveryType() throws Exception {
    source = Services.mysql();
    source.execute(RecordedSource.sql("mysql-types"));
    start();

    await().atMost(Duration.ofMinutes(1)).until(() -> icefold.rows("lake.all_types").size() == 6);

    assertThat(verify("all_types").expect(0).out()).contains("equals its source");
  }

  private Void transfer(AtomicBoolean stop) throws Exception {
    Random random = new Random(1);
    while (!stop.get()) {
      source.execute(
          """
          UPDATE accounts SET balance = balance + 1.25 WHERE aid = %1$d;
          INSERT INTO history (account, at) VALUES (%1$d, now(6));
          DELETE FROM history WHERE account = %1$d - 1; DO sleep(0.01)"""
              .formatted(random.nextInt(1000)));
    }
    return null;
  }

  private void start() {
    Captured.configure(icefold, source, "topic.creation.default.partitions: 3");
    capture = icefold.start("capture");
    capture.awaitLog("Created topic");
    run = icefold.start("run");
  }

  private void disturb(String truncated, String altered) throws Exception {
    awaitCommits(truncated);
    source.execute("ALTER TABLE " + altered + " ADD note varchar(20)");
    source.execute("UPDATE " + altered + " SET note = 'new' WHERE aid < 50");
    run.kill();
    run = icefold.start("run");
    source.execute("TRUNCATE " + truncated);
    awaitCommits(truncated);
    capture.kill();
    capture = icefold.start("capture");
    capture.awaitLog("Capturing");
    awaitCommits(truncated);
  }

  /** Waits until the table has rows that the source got after this call. */
  private void awaitCommits(String table) throws Exception {
    long newest = source.number("SELECT coalesce(max(id), 0) FROM " + table);
    await("commits to " + table)
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () ->
                assertThat(
                        icefold.rows("lake." + table).stream()
                            .anyMatch(row -> ((Number) row.get("id")).longValue() > newest))
                    .as("%s%n%s", capture.log(), run.log())
                    .isTrue());
  }

  private void findsPlantedDifferences() throws Exception {
    verify("quiet").expect(0);
    capture.terminate().expect(0);
    source.execute(
        "UPDATE quiet SET amount = 0 WHERE id = 7; UPDATE quiet SET id = -8 WHERE id = 8");

    assertThat(verify("quiet").expect(1).out().lines().filter(line -> line.contains("id=")))
        .containsExactlyInAnyOrder("differs: id=7 in amount", "extra: id=8", "missing: id=-8");
  }

  private Result verify(String table) {
    return icefold.run("verify", "lake." + table, "--source", source.url(), "--settle", "2s");
  }

  private IcefoldProcess pgbench(String... options) {
    ProcessBuilder command = new ProcessBuilder(Programs.require("pgbench").toString());
    command.command().addAll(List.of(options));
    command
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                source.host(),
                "PGPORT",
                source.port(),
                "PGDATABASE",
                source.name(),
                "PGUSER",
                source.user(),
                "PGPASSWORD",
                source.password()));
    return new IcefoldProcess(folder, command);
  }
}
