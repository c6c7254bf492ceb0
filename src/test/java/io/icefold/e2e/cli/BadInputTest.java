package io.icefold.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.app.demo.EmbeddedBroker;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest extends CommandFixture {
  private final String nobody = "127.0.0.1:" + EmbeddedBroker.freePort();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rnu CONFIG                                   | Did you mean 'run'
          run                                          | CONFIG
          run absent.yaml                              | absent.yaml: no such file
          run CONFIG --until-caugt-up                  | --until-caught-up
          scan CONFIG orders                           | NAMESPACE.TABLE
          scan CONFIG shop.orders                      | has no table shop.orders
          scan CONFIG shop.orders --limit -1           | negative
          scan CONFIG shop.orders --format xml         | JSONL
          compact CONFIG shop.orders                   | has no table shop.orders
          resync CONFIG shop.order                     | The nearest is shop.orders
          resume CONFIG shop.orders                    | --accept-gap
          resume CONFIG shop.orders --skip 12          | PARTITION:OFFSET
          resume CONFIG a.b --skip 1:2 --accept-gap    | mutually exclusive
          demo --seconds 0                             | at least 1
          demo --dir CONFIG                            | new folder
          """)
  void aWrongCallExitsWithTwo(String line, String message) {
    String[] args =
        Stream.of(line.split(" "))
            .map(word -> word.replace("CONFIG", icefold.config().toString()))
            .toArray(String[]::new);

    Result result = Icefold.call(args).expect(2);

    assertThat(result.err()).contains(message).doesNotContain("\tat ");
    assertThat(result.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "check", "status"})
  void aWrongConfigurationExitsWithTwo(String command) {
    icefold.configure(orders.config() + "    delete: position");

    assertThat(icefold.run(command).expect(2).err()).contains("line 4", "'deletes'");
  }

  @Test
  void anUnreachableBrokerIsNamedAndRunWaitsForIt() {
    icefold.configure(orders.config() + "kafka: {bootstrap.servers: '%s'}", nobody);
    IcefoldProcess run = icefold.start("run");

    assertThat(icefold.run("check").expect(1).err()).contains("Kafka at " + nobody);

    run.awaitLog(nobody);
    assertThat(run.isAlive()).isTrue();
    run.terminate().expect(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc:postgresql://%s/lake?user=me&password=hunter2", "http://%s"})
  void anUnreachableCatalogIsNamedWithoutItsPassword(String uri) {
    icefold.configure(orders.config() + "catalog: {uri: '%s'}", uri.formatted(nobody));

    for (Result result :
        List.of(icefold.run("check"), icefold.run("status"), icefold.run("scan", "shop.orders"))) {
      assertThat(result.expect(1).err() + result.out())
          .contains("catalog", nobody)
          .doesNotContain("hunter2");
    }
  }

  @Test
  void runOutlivesACatalogThatCannotBeOpened() throws IOException {
    orders.put(1, "\"a\"");
    Path obstacle = Files.createFile(folder.resolve("warehouse"));
    IcefoldProcess run = icefold.start("run", "--until-caught-up");
    run.awaitLog("Cannot open the catalog");

    Files.delete(obstacle);

    run.finish().expect(0);
    assertThat(icefold.rows("shop.orders")).containsExactly(Orders.row(1, "a"));
  }
}
