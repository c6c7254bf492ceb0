package io.icefold.e2e.cli;

import static io.icefold.e2e.cli.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;

class InspectCommandsTest extends CommandFixture {
  @Test
  void checkShowsTheTableAndChangesNothing() {
    orders.put(1, "\"a\"");

    assertThat(icefold.run("check").expect(0).out())
        .contains(
            orders.topic + " -> shop.orders",
            "will be created",
            "upsert by id",
            "Snowflake, Databricks, PyIceberg")
        .containsPattern("id +long")
        .containsPattern("name +string");
    assertThat(folder.toFile().list()).containsExactly("icefold.yaml");
  }

  @Test
  void checkNamesWhatWouldStopATable() {
    orders.put(1, "\"a\"");
    icefold.configure(orders.config() + "    partition-by: [day(created)]");
    assertThat(icefold.run("check").expect(1).out()).contains("FAIL", "created");

    icefold.configure(orders.config()).catchUp();
    assertThat(icefold.run("check").expect(0).out()).contains("exists");

    orders.putGarbage();
    assertThat(icefold.run("check").expect(1).out())
        .contains("partition 0, offset 1")
        .doesNotContain("private value");
  }

  @Test
  void checkShowsASchemaChangeWithoutMakingIt() {
    orders.put(1, "\"a\"");
    icefold.catchUp();
    orders.nameColumn = "title";
    orders.put(2, "\"b\"");
    icefold.configure(orders.config() + "    renamed: {name: title}");

    assertThat(icefold.run("check").expect(0).out())
        .containsPattern("title +string")
        .containsPattern("note +Schema .*title");
    assertThat(icefold.table("shop.orders").schema().findField("title")).isNull();
  }

  @Test
  void checkNamesAMistypedTopicAndAWarehouseThatCannotBeWritten() {
    icefold.configure(
        "catalog: {uri: 'jdbc:sqlite:c.db', warehouse: icefold.yaml/w}\ntables: [{topic: x%s, table: a.b}]",
        orders.topic);

    assertThat(icefold.run("check").expect(1).out())
        .containsPattern("FAIL +Storage +Cannot use .*icefold.yaml/w")
        .contains("The nearest is " + orders.topic);
  }

  @Test
  void statusShowsLagAndFilesWithNoInstanceRunning() throws IOException {
    orders.put(1, "\"a\"");
    assertThat(status().get("lagRecords").asLong()).isEqualTo(1);
    assertThat(folder.resolve("warehouse")).doesNotExist();

    icefold.catchUp();
    orders.put(2, "\"b\"");
    orders.put(3, "\"c\"");

    Snapshot snapshot = icefold.table("shop.orders").currentSnapshot();
    JsonNode status = status();
    assertThat(status.get("lagRecords").asLong()).isEqualTo(2);
    assertThat(status.get("storedBytes").asText())
        .isEqualTo(snapshot.summary().get("total-files-size"));
    assertThat(Instant.parse(status.get("lastCommit").asText()).toEpochMilli())
        .isEqualTo(snapshot.timestampMillis());
    assertThat(icefold.run("status").expect(0).out())
        .containsPattern("shop.orders +0 +2 +\\d+s ago +1 +0 +0 +0");
  }

  @Test
  void scanPrintsLiveRowsAsTextOrJson() {
    orders.put(1, "\"old\"");
    orders.put(2, "null");
    icefold.catchUp();
    orders.put(1, "\"Zoë\\n\\u001b[2J\"");
    icefold.catchUp();

    assertThat(icefold.run("scan", "shop.orders").expect(0).out().lines())
        .containsExactlyInAnyOrder("id  name", " 1  Zoë\\n\\x1b[2J", " 2  NULL", "(2 rows)");
    assertThat(icefold.run("scan", "shop.orders", "--format", "jsonl").expect(0).out().lines())
        .containsExactlyInAnyOrder(
            "{\"id\":1,\"name\":\"Zoë\\n\\u001B[2J\"}", "{\"id\":2,\"name\":null}");
    assertThat(icefold.run("scan", "shop.orders", "--format", "jsonl", "--limit", "1").out())
        .hasLineCount(1);
    assertThat(icefold.run("scan", "shop.order").expect(2).err())
        .contains("The nearest is shop.orders.");
  }

  @Test
  void compactTakesATableThatTheFileDoesNotNameAndErasesOnlyForOneThatItDoes() {
    LongStream.range(0, 20).forEach(id -> orders.put(id, "\"a\""));
    icefold.catchUp();
    orders.put(1, "\"b\"");
    icefold.catchUp();
    List<Map<String, Object>> before = icefold.rows("shop.orders");
    assertThat(icefold.table("shop.orders").currentSnapshot().summary())
        .doesNotContainEntry("total-delete-files", "0");

    icefold
        .configure("defaults: {exclude-columns: [name]}")
        .run("compact", "shop.orders", "--full")
        .expect(0);

    assertThat(icefold.table("shop.orders").currentSnapshot().summary())
        .containsEntry("total-delete-files", "0");
    assertThat(icefold.rows("shop.orders"))
        .contains(row(1, "b"))
        .containsExactlyInAnyOrderElementsOf(before);

    icefold
        .configure(orders.config() + "    exclude-columns: [Name]")
        .run("compact", "shop.orders", "--full")
        .expect(0);

    assertThat(icefold.rows("shop.orders"))
        .hasSize(20)
        .allSatisfy(row -> assertThat(row.get("name")).isNull());
  }
}
