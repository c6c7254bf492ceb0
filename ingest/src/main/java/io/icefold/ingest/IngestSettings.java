package io.icefold.ingest;

import java.util.Map;

/**
 * What to read and where it goes.
 *
 * @param kafka client settings as the user wrote them
 * @param schemaRegistry empty when no topic is in Avro
 */
public record IngestSettings(
    Map<String, String> kafka, Map<String, String> schemaRegistry, Routes routes) {}
