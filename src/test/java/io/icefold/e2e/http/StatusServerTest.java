package io.icefold.e2e.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.app.http.StatusServer;
import io.icefold.common.IcefoldException;
import io.icefold.ingest.Ingest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusServerTest {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static final Pattern METRIC = Pattern.compile("\\b(icefold|jvm|process)_\\w+");
  private static final Path ROOT = Path.of(System.getProperty("icefold.root"));

  private volatile Ingest.Health health = new Ingest.Health(true, true, null);
  private final StatusServer server = start(0);

  @AfterEach
  void close() {
    server.close();
  }

  @Test
  void metricsGiveEachTablesFigures() throws Exception {
    assertThat(get("metrics").body().lines())
        .contains(
            "icefold_ready 1.0",
            "icefold_lag_records{table=\"shop.orders\"} 1234.0",
            "icefold_lag_seconds{table=\"shop.orders\"} 2.5",
            "icefold_commit_seconds_total{table=\"shop.orders\"} 1.5",
            "icefold_files{kind=\"position_deletes\",table=\"shop.orders\"} 5.0",
            "icefold_read_bound_used_ratio{table=\"shop.orders\"} 0.5",
            "icefold_table_state{state=\"stopped\",table=\"shop.orders\"} 0.0",
            "icefold_table_state{state=\"stopped\",table=\"shop.<img src=x onerror=document.title=1>\\\"#&%20\\\\\"} 1.0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "docs/monitoring.md",
        "deploy/prometheus-alerts.yaml",
        "deploy/grafana-dashboard.json"
      })
  void everyMetricThatIsNamedExists(String file) throws Exception {
    assertThat(metricsIn(Files.readString(ROOT.resolve(file)))).isNotEmpty().isSubsetOf(served());
  }

  @Test
  void everyMetricOfOursIsDocumented() throws Exception {
    assertThat(served().stream().filter(name -> name.startsWith("icefold_")))
        .isSubsetOf(metricsIn(Files.readString(ROOT.resolve("docs/monitoring.md"))));
  }

  @Test
  void anOutageFailsReadinessButNotLiveness() throws Exception {
    assertThat(get("health/ready").statusCode()).isEqualTo(200);

    health = new Ingest.Health(true, false, "Kafka does not answer");
    assertThat(get("health/live").statusCode()).isEqualTo(200);
    assertThat(get("health/ready"))
        .returns(503, HttpResponse::statusCode)
        .returns("Kafka does not answer\n", HttpResponse::body);

    health = new Ingest.Health(false, false, "Stuck");
    assertThat(get("health/live").statusCode()).isEqualTo(503);
  }

  @Test
  void servesNothingElseAndChangesNothing() throws Exception {
    assertThat(get("StatusServer.class").statusCode()).isEqualTo(404);
    assertThat(send(request("").DELETE()).statusCode()).isEqualTo(405);
  }

  @Test
  void aSecondInstanceLeavesTheDefaultPortButNotAChosenOne() {
    try (StatusServer first = start(9464);
        StatusServer second = start(9464)) {
      assertThat(second.url()).isNotEqualTo(first.url());
    }
    assertThatThrownBy(() -> start(URI.create(server.url()).getPort()))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContaining("Set 'http'");
  }

  private StatusServer start(int port) {
    return StatusServer.start(
        new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
        () -> List.of(SampleTables.running("shop.orders"), SampleTables.stopped()),
        () -> health);
  }

  private Set<String> served() throws Exception {
    return metricsIn(get("metrics").body().replaceAll("(?m)^#.*", ""));
  }

  private static Set<String> metricsIn(String text) {
    return METRIC.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
  }

  private HttpResponse<String> get(String path) throws Exception {
    return send(request(path));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(server.url() + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
