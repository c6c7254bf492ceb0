package io.icefold.e2e.cli;

import static io.icefold.e2e.cli.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.iceberg.expressions.Expressions;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class RunCommandTest extends CommandFixture {
  @Test
  void sigtermCommitsWhatIsBufferedAndLeavesTheGroup() throws IOException {
    icefold.configure(orders.config() + "    commit-interval: 1h");
    orders.put(1, "\"a\"");
    IcefoldProcess run = icefold.start("run", "--log-format", "json");
    // The table is created for its first record, which then waits in the buffer.
    await().atMost(Duration.ofMinutes(1)).until(() -> status().get("exists").asBoolean());
    await().during(Duration.ofSeconds(1)).until(() -> icefold.rows("shop.orders").isEmpty());
    assertThat(status().get("writers").asInt()).isEqualTo(1);

    Result result = run.terminate().expect(0);

    assertThat(icefold.rows("shop.orders")).containsExactly(row(1, "a"));
    assertThat(status().get("writers").asInt()).isZero();
    assertThat(result.out()).isEmpty();
    assertThat(result.err().lines().filter(line -> !line.startsWith("WARNING: ")))
        .isNotEmpty()
        .allSatisfy(
            line ->
                assertThat(new ObjectMapper().readTree(line).get("level").asText())
                    .isEqualTo("INFO"));
  }

  @Test
  void aBadRecordStopsTheTableUntilItIsSkipped() throws IOException {
    orders.put(1, "\"a\"");
    orders.putGarbage();
    orders.put(2, "\"b\"");

    assertThat(icefold.run("run", "--until-caught-up").expect(1).err())
        .contains("shop.orders", orders.topic, "offset 1")
        .doesNotContain("private value");
    assertThat(icefold.rows("shop.orders")).containsExactly(row(1, "a"));

    icefold.run("resume", "shop.orders", "--skip", "0:1").expect(0);
    icefold.catchUp();

    assertThat(icefold.rows("shop.orders")).containsExactlyInAnyOrder(row(1, "a"), row(2, "b"));
    assertThat(status().get("inexact")).hasSize(1);
    assertThat(icefold.run("status").expect(0).out()).contains("shop.orders is inexact");
  }

  @Test
  void aGapStopsTheTableUntilItIsAcceptedAndResyncNeedsForce() {
    orders.put(1, "\"a\"");
    icefold.catchUp();
    orders.put(2, "\"lost\"");
    orders.put(3, "\"c\"");
    Kafka.get(
        Kafka.admin()
            .deleteRecords(
                Map.of(
                    new TopicPartition(orders.topic, 0),
                    org.apache.kafka.clients.admin.RecordsToDelete.beforeOffset(2)))
            .all());

    assertThat(icefold.run("check").expect(1).out()).contains("--accept-gap");
    assertThat(icefold.run("run", "--until-caught-up").expect(1).err()).contains("--accept-gap");
    icefold.run("resume", "shop.orders", "--accept-gap").expect(0);
    icefold.catchUp();
    assertThat(icefold.rows("shop.orders")).containsExactlyInAnyOrder(row(1, "a"), row(3, "c"));

    assertThat(icefold.run("resync", "shop.orders").expect(1).err()).contains("--force");
    icefold.run("resync", "shop.orders", "--force").expect(0);
    assertThat(icefold.rows("shop.orders")).containsExactly(row(3, "c"));
  }

  @Test
  void resyncRestoresRowsThatWereRemovedFromTheTable() {
    orders.put(1, "\"a\"");
    icefold.catchUp();
    icefold.table("shop.orders").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    icefold.run("resync", "shop.orders").expect(0);

    assertThat(icefold.rows("shop.orders")).containsExactly(row(1, "a"));
  }
}
