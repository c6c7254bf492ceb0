package io.icefold.schemas;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one record shows of its source table. Values are as the record spells them: null, Boolean,
 * Long, {@link JsonNumber}, Float, Double, String, byte[], List or Map.
 *
 * @param type the row's type; {@link SourceType#UNTYPED} when the record has no schema
 * @param kafkaKey the names of the Kafka key's fields; empty when it has none
 * @param connector Debezium's name for the kind of database; empty when the record does not say
 * @param origin tells apart the databases and tables that share a topic
 * @param unfit fields of a row without a schema whose values the table cannot take as it is
 */
public record Sighting(
    Style style,
    SourceType type,
    Map<String, @Nullable Object> row,
    List<String> kafkaKey,
    Stamp stamp,
    String connector,
    String origin,
    Set<String> unfit) {

  /** How a topic's records carry their rows. */
  public enum Style {
    ENVELOPE,
    /** Flattened, with a field that marks deletes. */
    MARKED,
    /** The row and nothing else. */
    BARE
  }

  public boolean isFromPostgres() {
    return connector.equals("postgresql");
  }

  public boolean isFromDatabase() {
    return style != Style.BARE || type.name().endsWith(".Value");
  }
}
