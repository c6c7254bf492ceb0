package io.icefold.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.app.cli.Main;
import io.icefold.app.demo.EmbeddedBroker;
import io.icefold.bench.rig.ConfigText;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Registry;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckTest {
  private static EmbeddedBroker broker;
  private static int topics;

  @TempDir Path folder;

  @BeforeAll
  static void start(@TempDir Path logs) {
    broker = EmbeddedBroker.start(logs);
  }

  @AfterAll
  static void stop() {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--format json --key composite --changes skewed --tables 2",
        "--format schemas --shape sensor --set mode=append",
        "--format avro --key uuid --placeholders",
        "--format flat --shape wide --key string"
      })
  void tablesMatchTheirDigestsUntilOneMoreEventIsSent(String options) throws IOException {
    Workload workload = Workload.parse(options + " --events 1000");
    try (Registry registry = new Registry();
        Feed feed = new Feed(workload, "t" + topics++, broker.bootstrapServers(), registry)) {
      feed.sendAll();
      String settings = ConfigText.of(feed, broker.bootstrapServers(), feed.name(), registry);
      Path config = Files.writeString(folder.resolve("icefold.yaml"), settings);
      StringWriter log = new StringWriter();
      PrintWriter out = new PrintWriter(log);
      assertThat(Main.run(new String[] {"run", config.toString(), "--until-caught-up"}, out, out))
          .as(log::toString)
          .isZero();

      assertThat(check(config, settings, feed)).isZero();

      workload.events++;
      feed.sendAll();
      assertThat(check(config, settings, feed)).isOne();
    }
  }

  @Test
  void aConfigurationWithoutDigestsDoesNotPass() throws IOException {
    Path config = Files.writeString(folder.resolve("icefold.yaml"), "http: off\n");

    assertThat(Bench.run("check", config.toString())).isOne();
  }

  private static int check(Path config, String settings, Feed feed) throws IOException {
    List<String> lines = new ArrayList<>(List.of(settings));
    feed.digests().forEach((table, digest) -> lines.add(Check.line(table, digest)));
    return Bench.run("check", Files.write(config, lines).toString());
  }
}
