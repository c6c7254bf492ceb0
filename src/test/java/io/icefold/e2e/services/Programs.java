package io.icefold.e2e.services;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Finds the installed programs that tests need. */
public final class Programs {
  /** Debian keeps PostgreSQL's server off the PATH, in a folder for each version. */
  private static final File DEBIAN_POSTGRESQL = new File("/usr/lib/postgresql");

  private Programs() {}

  /** Skips the test when the program is missing, or with {@code CI=true} fails it. */
  public static Path require(String name) {
    Stream<Path> onPath = Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of);
    Stream<Path> debian =
        Stream.ofNullable(DEBIAN_POSTGRESQL.listFiles())
            .flatMap(Stream::of)
            .sorted(Comparator.reverseOrder())
            .map(version -> version.toPath().resolve("bin"));
    return Stream.concat(onPath, debian)
        .map(folder -> folder.resolve(name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> missing(name, System.getenv("CI")));
  }

  public static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  static Path missing(String name, String ci) {
    String reason = "This test needs '" + name + "' on the PATH; .ci/run shows how to install it.";
    if (Boolean.parseBoolean(ci)) {
      throw new AssertionError(reason);
    }
    return Assumptions.abort(reason);
  }
}
