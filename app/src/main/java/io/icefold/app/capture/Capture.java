package io.icefold.app.capture;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.icefold.app.console.Text;
import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one Debezium connector. A position is stored only after Kafka has the records before it. */
public final class Capture {
  private static final Logger LOG = LoggerFactory.getLogger(Capture.class);
  private static final Duration REPORT_EVERY = Duration.ofMinutes(1);

  private final Map<String, String> settings;
  private final Map<String, String> kafka;
  private final CompletableFuture<Void> polling = new CompletableFuture<>();
  private final CompletableFuture<Void> stopAsked = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Throwable> ended = new CompletableFuture<>();
  private Instant lastReport = Instant.now();
  private long sent;

  /** Takes the configuration's sections of these names. */
  public Capture(Map<String, String> capture, Map<String, String> kafka) {
    this.settings = ConnectorSettings.complete(capture, kafka);
    this.kafka = kafka;
  }

  /** Runs until {@link #stop}, or until the connector fails. */
  public void run() throws IOException {
    if (ConnectorSettings.MYSQL.equals(settings.get("connector.class"))) {
      MySqlDriver.require();
    }
    try (Publisher publisher = new Publisher(settings, kafka)) {
      DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine = engine(publisher);
      Thread thread = new Thread(engine, "icefold-capture");
      thread.setDaemon(true);
      thread.start();
      CompletableFuture.anyOf(stopAsked, ended).join();
      if (ended.isDone()) {
        Throwable failure = ended.join();
        if (failure != null) {
          throw explain(failure);
        }
      } else if (polling.isDone()) {
        // An engine that is still starting refuses to close, and has nothing to store.
        engine.close();
      }
      LOG.info("Stopped capturing");
    }
  }

  /** May be called from any thread. */
  public void stop() {
    stopAsked.complete(null);
  }

  private DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine(Publisher publisher) {
    Properties properties = new Properties();
    properties.putAll(settings);
    return DebeziumEngine.create(Connect.class)
        .using(properties)
        .using((success, message, error) -> ended.complete(error))
        .using(
            new DebeziumEngine.ConnectorCallback() {
              @Override
              public void pollingStarted() {
                polling.complete(null);
                LOG.info(
                    "Capturing {} into topics {}.*",
                    settings.get("database.hostname"),
                    settings.get("topic.prefix"));
              }
            })
        .notifying(
            (events, committer) -> {
              publisher.publish(events.stream().map(ChangeEvent::value).toList());
              for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
                if (FirstCopy.mayStorePosition(event.value())) {
                  committer.markProcessed(event);
                }
              }
              committer.markBatchFinished();
              count(events.size());
            })
        .build();
  }

  private void count(int records) {
    sent += records;
    if (Instant.now().isAfter(lastReport.plus(REPORT_EVERY))) {
      lastReport = Instant.now();
      LOG.info("Sent {} so far", Text.count(sent, "record"));
    }
  }

  private IcefoldException explain(Throwable failure) {
    IcefoldException own = ExceptionUtils.throwableOfType(failure, IcefoldException.class);
    if (own != null) {
      return own;
    }
    String message =
        "The connector stopped: %s. Check the 'capture' section and the database's settings; a restart goes on from the last stored position."
            .formatted(Failures.describe(failure));
    return new IcefoldException(message, failure);
  }
}
