package io.icefold.e2e.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.commit.Progress;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.services.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyTest {
  private static final String TABLE = "lake.t0";

  private Icefold icefold;

  @BeforeEach
  void deploy(@TempDir Path folder) {
    icefold = new Icefold(folder);
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  @Test
  void findsDuplicateKeysAndLostFiles() throws IOException {
    String topic = Kafka.newTopic("notes", 1);
    Kafka.publish(topic, "{\"id\":\"a\\nb\"}", "{\"id\":\"a\\nb\",\"body\":\"private\"}");
    icefold.configure("tables: [{topic: %s, table: %s}]", topic, TABLE).catchUp();
    assertThat(icefold.run("verify", TABLE).expect(0).out()).contains("Rows in the table: 1");

    Table table = icefold.table(TABLE);
    DataFile file;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      file = tasks.iterator().next().file();
    }
    Path copy =
        Files.copy(
            Path.of(file.location().replaceFirst("^file:", "")),
            icefold.config().resolveSibling("copy.parquet"));
    table
        .newAppend()
        .appendFile(DataFiles.builder(table.spec()).copy(file).withPath(copy.toString()).build())
        .commit();
    assertThat(icefold.run("verify", TABLE).expect(1).out())
        .startsWith("duplicate: id=\"a\\nb\"")
        .doesNotContain("private");

    Files.writeString(copy, "cut");
    assertThat(icefold.run("verify", TABLE).expect(1).out()).contains(copy + " has 3 bytes");
    Files.delete(copy);
    assertThat(icefold.run("verify", TABLE).expect(1).out()).contains(copy + " is missing");
  }

  @Test
  void followsTheSourcesNamesAndColumns() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-basic", "exclude-columns: [email]");
    source.database.execute(
        "UPDATE customers SET email = 'changed'; ALTER TABLE customers ADD \"new \"\"one\" int");
    assertThat(source.verify(0).expect(0).out()).contains("Column new \"one is not in the table");

    source.database.execute("UPDATE customers SET \"new \"\"one\" = 1");
    assertThat(source.verify(0, "--limit", "1").expect(1).out())
        .containsOnlyOnce(" in new \"one")
        .contains("more; --limit");
    source.verify(0, "--ignore-column", "new \"one").expect(0);

    source.database.execute(
        "ALTER TABLE customers DROP \"new \"\"one\"; ALTER TABLE customers RENAME TO \"x\"\"; DROP TABLE y; --\"");
    assertThat(source.verify(0).expect(1).err()).contains("--source-table");
    source.verify(0, "--source-table", "public.x\"; DROP TABLE y; --").expect(0);
  }

  @Test
  void onlyAFullAndCleanComparisonMakesATableExact() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-basic", "on-bad-record: dead-letter");
    String topic = Progress.of(icefold.table(TABLE)).orElseThrow().topic();
    Kafka.createTopic("icefold.dead-letters", 1);
    Kafka.publish(topic, "not JSON", "not JSON");
    icefold.catchUp();

    icefold.run("verify", TABLE).expect(0);
    source.verify(0, "--ignore-column", "email").expect(0);
    assertThat(Progress.of(icefold.table(TABLE)).orElseThrow().inexact()).isNotEmpty();

    source.verify(0).expect(0);
    assertThat(Progress.of(icefold.table(TABLE)).orElseThrow().inexact()).isEmpty();
  }

  @Test
  void noMessageShowsAPassword() throws Exception {
    Database database = new RecordedSource(icefold, "pg-basic", "").database;
    String address = database.address() + "/" + database.name();
    Map<String, Integer> statuses =
        Map.of(
            "jdbc:postgresql://" + address + "?user=postgres&password=hunter2", 1,
            "jdbc:postgresql://" + address + "?user=postgres;password=hunter2", 1,
            "jdbc:postgresql://" + address + "?password=hunter2%", 2,
            "jdbc:postgresql://postgres:hunter2@" + address, 2,
            "postgresql://postgres:hunter2@" + address, 2);

    statuses.forEach(
        (url, status) ->
            assertThat(icefold.run("verify", TABLE, "--source", url).expect(status).toString())
                .contains("--source")
                .doesNotContain("hunter2"));
  }
}
