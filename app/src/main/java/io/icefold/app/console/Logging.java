package io.icefold.app.console;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefold.common.Secrets;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Sends every library's log to standard error through the JDK's logging, which starts fastest. */
public final class Logging {
  /** One line of text, or one JSON object, for each message. */
  public enum Format {
    TEXT,
    JSON
  }

  /** How much icefold says, and how much its libraries do. */
  @SuppressWarnings("ImmutableEnumChecker") // Level is immutable, but does not say so.
  public enum Verbosity {
    ERROR(Level.SEVERE, Level.SEVERE, Level.OFF),
    WARN(Level.WARNING, Level.WARNING, Level.OFF),
    INFO(Level.INFO, Level.WARNING, Level.OFF),
    DEBUG(Level.FINE, Level.INFO, Level.INFO);

    private final Level own;
    private final Level libraries;
    private final Level noisy;

    Verbosity(Level own, Level libraries, Level noisy) {
      this.own = own;
      this.libraries = libraries;
      this.noisy = noisy;
    }
  }

  private static final String OWN = "io.icefold";

  /** These warn of what is routine here, or of faults that icefold reports with their remedy. */
  private static final List<String> NOISY =
      List.of(
          "io.debezium.connector.mysql.MySqlConnector",
          "io.debezium.connector.postgresql.PostgresConnector",
          "io.debezium.embedded.async.AsyncEmbeddedEngine",
          "kafka",
          "state.change.logger",
          "org.apache.kafka.clients.NetworkClient",
          "org.apache.kafka.clients.ClientUtils",
          "org.apache.kafka.clients.admin.internals.AdminMetadataManager",
          "org.apache.kafka.controller",
          "org.apache.kafka.coordinator",
          "org.apache.kafka.raft",
          "org.apache.kafka.server",
          "org.apache.kafka.storage",
          "org.apache.kafka.streams.StreamsConfig",
          "org.apache.kafka.streams.processor.internals.StateDirectory",
          "org.apache.hadoop.util.NativeCodeLoader",
          "org.apache.iceberg.aws.s3",
          "org.apache.iceberg.rest.ErrorHandlers",
          "org.apache.iceberg.jdbc.JdbcCatalog",
          "org.apache.iceberg.util.Tasks");

  /** The JDK forgets the level of a logger that nobody holds. */
  private static final Set<Logger> HELD = new HashSet<>();

  private Logging() {}

  public static synchronized void configure(Format format, Verbosity verbosity) {
    Logger root = LogManager.getLogManager().getLogger("");
    Stream.of(root.getHandlers()).forEach(root::removeHandler);
    root.addHandler(new StandardError(format));
    root.setLevel(verbosity.libraries);
    setLevel(OWN, verbosity.own);
    NOISY.forEach(name -> setLevel(name, verbosity.noisy));
  }

  /** Drops the line for each commit, for a command that shows the same in its own way. */
  public static synchronized void hushRoutine() {
    if (Level.INFO.equals(Logger.getLogger(OWN).getLevel())) {
      setLevel(OWN, Level.WARNING);
    }
  }

  private static void setLevel(String name, Level level) {
    Logger logger = Logger.getLogger(name);
    logger.setLevel(level);
    HELD.add(logger);
  }

  static String line(LogRecord record, Format format) {
    String time = record.getInstant().truncatedTo(ChronoUnit.MILLIS).toString();
    String level = name(record.getLevel());
    String logger = Objects.toString(record.getLoggerName(), "");
    String message = Secrets.mask(new java.util.logging.SimpleFormatter().formatMessage(record));
    String trace =
        record.getThrown() == null
            ? ""
            : Secrets.mask(ExceptionUtils.getStackTrace(record.getThrown()));
    if (format == Format.TEXT) {
      String source = logger.startsWith(OWN) ? "" : logger.replaceFirst(".*\\.", "") + ": ";
      return String.format(
          "%-24s %-5s %s%s%n%s", time, level, source, Text.printable(message), trace);
    }
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("time", time).put("level", level).put("logger", logger).put("message", message);
    return (trace.isEmpty() ? json : json.put("exception", trace)) + "\n";
  }

  private static String name(Level level) {
    if (level.intValue() >= Level.WARNING.intValue()) {
      return level.equals(Level.WARNING) ? "WARN" : "ERROR";
    }
    return level.intValue() >= Level.INFO.intValue() ? "INFO" : "DEBUG";
  }

  private static final class StandardError extends Handler {
    private final Format format;

    StandardError(Format format) {
      this.format = format;
    }

    @Override
    public void publish(LogRecord record) {
      Terminal.log(line(record, format));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
