package io.icefold.ingest.decode;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record's key or value, fully parsed.
 *
 * @param wrapped whether it is JSON that holds a schema and a payload
 */
record Message(ByteBuffer bytes, Shape shape, @Nullable Object payload, boolean wrapped) {

  /** A JSON object or an Avro record as its fields; null for any other value. */
  @SuppressWarnings("unchecked") // Both parsers make only such maps.
  static @Nullable Map<String, @Nullable Object> fields(@Nullable Object value) {
    return value instanceof Map ? (Map<String, @Nullable Object>) value : null;
  }
}
