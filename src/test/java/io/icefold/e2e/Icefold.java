package io.icefold.e2e;

import io.icefold.app.catalog.Catalogs;
import io.icefold.app.cli.Main;
import io.icefold.app.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** A deployment in a test's folder: its configuration file, its commands and its tables. */
public final class Icefold implements AutoCloseable {
  private final Path config;
  private final String group = Kafka.unique("group");
  private final List<IcefoldProcess> processes = new ArrayList<>();
  private Catalog catalog;

  public Icefold(Path folder) {
    config = folder.resolve("icefold.yaml");
  }

  /** Runs any command line in this JVM. */
  public static Result call(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(args, new PrintWriter(out), new PrintWriter(err));
    return new Result(status, out.toString(), err.toString());
  }

  /**
   * Writes the configuration. Unless the text has those sections, it gets the shared broker with a
   * group of its own, and no HTTP server.
   */
  @SuppressWarnings("AnnotateFormatMethod") // Tests put the text together at run time.
  public Icefold configure(String yaml, Object... arguments) {
    String text = yaml.formatted(arguments) + "\n";
    if (text.lines().noneMatch(line -> line.startsWith("kafka:"))) {
      text += "kafka: {bootstrap.servers: '%s', group.id: %s}\n".formatted(Kafka.servers(), group);
    }
    if (text.lines().noneMatch(line -> line.startsWith("http:"))) {
      text += "http: off\n";
    }
    try {
      Files.writeString(config, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  public Path config() {
    return config;
  }

  public String group() {
    return group;
  }

  /** Runs {@code COMMAND CONFIG ARGS...} in this JVM. */
  public Result run(String command, String... args) {
    return call(line(command, args).toArray(String[]::new));
  }

  /** Runs until every table has caught up, which must succeed. */
  public void catchUp() {
    run("run", "--until-caught-up").expect(0);
  }

  /**
   * Starts {@code COMMAND CONFIG ARGS...} as a process, which {@link #close} kills at the latest.
   */
  public IcefoldProcess start(String command, String... args) {
    return start(Map.of(), command, args);
  }

  /** The same, with more environment variables. */
  public IcefoldProcess start(Map<String, String> environment, String command, String... args) {
    IcefoldProcess process =
        new IcefoldProcess(
            config.getParent(), IcefoldProcess.command(line(command, args), environment));
    processes.add(process);
    return process;
  }

  public Catalog catalog() {
    if (catalog == null) {
      catalog = Catalogs.open(Config.load(config).catalog());
    }
    return catalog;
  }

  /** The table as it is now. */
  public Table table(String name) {
    return catalog().loadTable(TableIdentifier.parse(name));
  }

  /** The rows by column name, as Iceberg's own reader gives them; none while there is no table. */
  public List<Map<String, Object>> rows(String name) {
    if (!catalog().tableExists(TableIdentifier.parse(name))) {
      return List.of();
    }
    Table table = table(name);
    List<Map<String, Object>> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      for (Record record : records) {
        Map<String, Object> row = new LinkedHashMap<>();
        table
            .schema()
            .columns()
            .forEach(column -> row.put(column.name(), record.getField(column.name())));
        rows.add(row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    processes.forEach(IcefoldProcess::close);
    if (catalog instanceof Closeable open) {
      open.close();
    }
  }

  private List<String> line(String command, String... args) {
    return Stream.concat(Stream.of(command, config.toString()), Stream.of(args)).toList();
  }
}
