package io.icefold.app.cli;

import io.icefold.app.config.Config;
import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** The first parameter of most commands, as a picocli mixin. */
public final class ConfigFile {
  @Parameters(index = "0", paramLabel = "CONFIG", description = "The YAML configuration file.")
  private Path path = Path.of("");

  public Config load() {
    return Config.load(path);
  }
}
