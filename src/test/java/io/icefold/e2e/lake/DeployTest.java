package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.Kafka;
import io.icefold.e2e.Result;
import io.icefold.e2e.Running;
import io.icefold.e2e.services.Database;
import io.icefold.e2e.services.Services;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/** Runs the configurations of the Compose and Kubernetes examples, on this machine's servers. */
class DeployTest extends LakeTest {
  private static final Path DEPLOY = Path.of(System.getProperty("icefold.root"), "deploy");

  @Test
  void composeMirrorsTheShopWithTwoInstances() throws Exception {
    Database shop = Services.postgres();
    shop.execute(Files.readString(DEPLOY.resolve("compose/shop.sql")));
    Bucket bucket = closeLater(new Bucket());
    RestServer rest = closeLater(new RestServer(folder, bucket.direct()));
    Files.copy(DEPLOY.resolve("compose/icefold.yaml"), icefold.config());
    Map<String, String> environment =
        with(
            addresses(rest),
            "S3_ENDPOINT",
            bucket.proxy.url(),
            "AWS_ACCESS_KEY_ID",
            bucket.service.accessKey(),
            "AWS_SECRET_ACCESS_KEY",
            bucket.service.secretKey(),
            "AWS_REGION",
            bucket.service.region(),
            "DB_HOST",
            shop.host(),
            "DB_PORT",
            shop.port(),
            "DB_NAME",
            shop.name(),
            "DB_PASSWORD",
            shop.password());

    icefold.start(environment, "capture").awaitLog("Created topic store.public.orders");
    List<IcefoldProcess> instances =
        List.of(icefold.start(environment, "run"), icefold.start(environment, "run"));

    Running.await(
        () -> {
          shop.execute(
              "UPDATE orders SET amount = amount + 1 WHERE id % 50 = 0; UPDATE customers SET name = name");
          assertThat(instances).allMatch(instance -> instance.log().contains(": committed"));
        });
    shop.execute("DELETE FROM orders WHERE id % 7 = 0");
    long cents = shop.number("SELECT sum(amount) * 100 FROM orders");
    Running.await(
        () -> {
          List<Long> stored = new ArrayList<>();
          try (CloseableIterable<Record> rows =
              IcebergGenerics.read(rest.catalog.loadTable(orders.table)).build()) {
            rows.forEach(
                row ->
                    stored.add(((BigDecimal) row.getField("amount")).unscaledValue().longValue()));
          }
          assertThat(stored).hasSize(858);
          assertThat(stored.stream().mapToLong(amount -> amount).sum()).isEqualTo(cents);
        });
  }

  /**
   * Here its catalog keeps the tables on local disk, which must need neither AWS's classes nor
   * Hadoop's file systems.
   */
  @Test
  void kubernetesSignsInAndWrites() throws Exception {
    RestServer rest = restOnDisk();
    TokenServer tokens = new TokenServer(Duration.ofHours(1), 401);
    rest.proxy.always(tokens);
    Object configMap =
        new Load(LoadSettings.builder().build())
            .loadAllFromString(Files.readString(DEPLOY.resolve("kubernetes.yaml")))
            .iterator()
            .next();
    Files.writeString(
        icefold.config(),
        new ObjectMapper().valueToTree(configMap).at("/data/icefold.yaml").asText());
    Kafka.createTopic("webshop.public.carts", 2);
    Orders carts = new Orders("webshop.public.carts", "carts", Orders.Key.LONG).change(200);

    Map<String, String> environment =
        with(
            addresses(rest),
            "CATALOG_CREDENTIAL",
            tokens.credential(),
            "JDK_JAVA_OPTIONS",
            "-verbose:class");
    Result result = icefold.start(environment, "run", "--until-caught-up").finish().expect(0);

    carts.assertMirroredIn(rest.catalog);
    assertThat(result.out().lines().filter(line -> line.contains("StorageIO"))).isNotEmpty();
    assertThat(
            result
                .out()
                .lines()
                .filter(
                    line ->
                        line.matches(
                            ".* (software\\.amazon|org\\.apache\\.iceberg\\.aws|org\\.apache\\.hadoop\\.fs\\.FileSystem).*")))
        .isEmpty();
  }

  private static Map<String, String> addresses(RestServer rest) {
    return Map.of(
        "KAFKA_SERVERS", Kafka.servers(), "CATALOG_URI", rest.proxy.url(), "STATUS_ADDRESS", "off");
  }
}
