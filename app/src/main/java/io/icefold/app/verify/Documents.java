package io.icefold.app.verify;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.HStoreConverter;

/** Reads documents as maps and lists, so that spacing and the order of members do not count. */
final class Documents {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Documents() {}

  static Object json(String text) {
    try {
      // Wrapped, so that JSON's null and JSON's strings differ from SQL's null and from bad JSON.
      return Collections.singletonList(plain(JSON.readTree(text)));
    } catch (JsonProcessingException e) {
      return text;
    }
  }

  /** PostgreSQL quotes every key; Debezium sends a JSON object. */
  static Object hstore(String text) {
    if (!text.startsWith("{")) {
      return HStoreConverter.fromString(text);
    }
    return json(text) instanceof List<?> wrapped ? wrapped.get(0) : text;
  }

  private static @Nullable Object plain(JsonNode node) {
    if (node.isObject()) {
      Map<String, @Nullable Object> members = new HashMap<>();
      node.forEachEntry((name, member) -> members.put(name, plain(member)));
      return members;
    }
    if (node.isArray()) {
      return node.valueStream().map(Documents::plain).toList();
    }
    if (node.isNumber()) {
      return Kind.number(node.decimalValue());
    }
    return node.isBoolean() ? (Object) node.booleanValue() : node.textValue();
  }
}
