package io.icefold.app.cli;

import io.icefold.app.capture.Capture;
import io.icefold.app.config.Config;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "capture",
    header = "Send a database's changes to Kafka, without Kafka Connect.",
    description =
        "Runs the Debezium connector for PostgreSQL or MySQL that the 'capture' section describes,"
            + " until stopped. It creates its topics and keeps its position in Kafka.",
    footerHeading = "%nExample:%n",
    footer = "  icefold capture icefold.yaml")
final class CaptureCommand implements Callable<Integer> {
  @Mixin ConfigFile file = new ConfigFile();

  @Override
  @SuppressWarnings("try") // The signals are handled for as long as the block runs.
  public Integer call() throws IOException {
    Config config = file.load();
    Capture capture = new Capture(config.capture(), config.kafka());
    try (StopSignals signals = new StopSignals(capture::stop)) {
      capture.run();
    }
    return 0;
  }
}
