package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Spark in a JVM of its own, with a deployment's default catalog as {@code icefold}. */
final class Spark implements AutoCloseable {
  private final Path log;
  private final Process process;
  private final BufferedWriter statements;
  private final BufferedReader results;

  Spark(Path folder) throws IOException {
    Path module = Path.of(System.getProperty("icefold.root"), "src", "spark", "target");
    log = folder.resolve("spark.log");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1"));
    Stream.of(
            "java.lang",
            "java.lang.invoke",
            "java.net",
            "java.nio",
            "java.util",
            "sun.nio.ch",
            "sun.util.calendar")
        .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    String catalog = "-Dspark.sql.catalog.icefold";
    command.addAll(
        List.of(
            catalog + "=org.apache.iceberg.spark.SparkCatalog",
            catalog + ".type=jdbc",
            catalog + ".uri=jdbc:sqlite:warehouse/catalog.db?busy_timeout=30000",
            catalog + ".warehouse=warehouse",
            catalog + ".cache-enabled=false",
            "-Dspark.sql.defaultCatalog=icefold",
            "-cp",
            module.resolve("classes")
                + File.pathSeparator
                + Files.readString(module.resolve("classpath.txt")),
            "io.icefold.spark.SqlLoop"));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(log.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    process = builder.start();
    statements = process.outputWriter(StandardCharsets.UTF_8);
    results = process.inputReader(StandardCharsets.UTF_8);
  }

  /** Each row's values, joined by bars; or one line that starts with ERROR. */
  List<String> attempt(String statement) throws IOException {
    statements.write(statement + "\n");
    statements.flush();
    List<String> rows = new ArrayList<>();
    for (String line = results.readLine(); !"".equals(line); line = results.readLine()) {
      if (line == null) {
        throw new AssertionError("Spark has ended:\n" + Files.readString(log));
      }
      rows.add(line);
    }
    return rows;
  }

  List<String> run(String statement) throws IOException {
    List<String> rows = attempt(statement);
    assertThat(rows).as(statement).noneMatch(row -> row.startsWith("ERROR"));
    return rows;
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
