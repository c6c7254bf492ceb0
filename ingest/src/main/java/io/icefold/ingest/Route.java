package io.icefold.ingest;

import io.icefold.writer.TableSettings;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** A topic, the table that it fills, and that table's settings. */
public record Route(String topic, TableIdentifier table, TableSettings settings) {

  /** The route that the table's writer follows: with {@code rekey}, from the re-keyed topic. */
  public Route afterRekeying(Map<String, String> kafka) {
    return settings.rekey()
        ? new Route(new RekeyTopics(KafkaSettings.groupId(kafka), topic).output(), table, settings)
        : this;
  }
}
