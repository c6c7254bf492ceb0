package io.icefold.app.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.app.config.ConfigException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CaptureSetupTest {
  private static final Map<String, String> KAFKA =
      Map.of("bootstrap.servers", "127.0.0.1:9092", "security.protocol", "SSL", "group.id", "lake");
  private static final Map<String, String> MYSQL =
      Map.of(
          "connector.class",
          ConnectorSettings.MYSQL,
          "topic.prefix",
          "shop",
          "skipped.operations",
          "t");

  @Test
  void theUserOverridesDefaultsAndKafkaSettingsReachEveryClient() {
    assertThat(ConnectorSettings.complete(MYSQL, KAFKA))
        .containsEntry("skipped.operations", "t")
        .containsEntry("security.protocol", "SSL")
        .containsEntry("schema.history.internal.producer.security.protocol", "SSL")
        .containsEntry("schema.history.internal.consumer.security.protocol", "SSL")
        .doesNotContainValue("lake");
  }

  @Test
  void saysWhatIsMissing() {
    assertThatThrownBy(() -> new Capture(Map.of(), KAFKA))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("'connector.class'");
    assertThatThrownBy(
            () -> new Capture(Map.of("connector.class", ConnectorSettings.POSTGRESQL), KAFKA))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("'topic.prefix'");
  }

  @Test
  void theDistributionLacksMySqlsDriverAndSaysWhereItGoes() {
    assertThatThrownBy(new Capture(MYSQL, KAFKA)::run)
        .hasMessageContainingAll("mysql-connector-j", "lib folder");
  }
}
