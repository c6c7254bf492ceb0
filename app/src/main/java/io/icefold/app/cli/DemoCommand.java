package io.icefold.app.cli;

import static java.util.Objects.requireNonNull;

import io.icefold.app.config.ConfigException;
import io.icefold.app.demo.Demo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    header = "Watch the real pipeline follow a busy shop. Needs no configuration.",
    description =
        "Starts Kafka in this process, feeds it a shop's changes, writes them to a local warehouse, and ends by comparing the tables with the shop's rows.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold demo --seconds 20",
      "  icefold demo --seconds 300 --rate 50000 --dir demo"
    })
final class DemoCommand implements Callable<Integer> {
  private static final int HIGHEST_RATE = 1_000_000;

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long the shop is open. Default: 30.")
  int seconds = 30;

  @Option(names = "--rate", paramLabel = "N", description = "Changes a second. Default: 10000.")
  int rate = 10_000;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      description = "A new folder for the tables. Default: a temporary one.")
  @Nullable Path folder;

  @Override
  @SuppressWarnings("try") // The signals are handled for as long as the block runs.
  public Integer call() throws IOException, InterruptedException {
    if (seconds < 1 || rate < 1 || rate > HIGHEST_RATE) {
      throw new ConfigException(
          "--seconds must be at least 1, and --rate from 1 to " + HIGHEST_RATE + ".");
    }
    if (folder != null && Files.exists(folder)) {
      throw new ConfigException(folder + " exists. Give --dir a new folder.");
    }
    Path home =
        folder == null
            ? Files.createTempDirectory("icefold-demo-")
            : Files.createDirectories(folder);
    Demo demo =
        new Demo(
            home.toAbsolutePath(),
            Duration.ofSeconds(seconds),
            rate,
            requireNonNull(spec).commandLine().getOut());
    try (StopSignals signals = new StopSignals(demo::closeShop)) {
      return demo.run() ? 0 : 1;
    }
  }
}
