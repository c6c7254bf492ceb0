package io.icefold.bench.flink;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;

/** Expects the table's columns in order, and skips an embedded schema unread while it repeats. */
final class JsonRows extends RowReader {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();
  private static final String PAYLOAD = "\"payload\":";

  private final SerializableString[] names;
  private final boolean schemas;
  private byte[] known = {};

  JsonRows(Schema schema, boolean schemas) {
    super(schema);
    this.schemas = schemas;
    names =
        schema.columns().stream()
            .map(column -> new SerializedString(column.name()))
            .toArray(SerializableString[]::new);
  }

  @Override
  boolean readEnvelope(byte[] value) throws IOException {
    int start = schemas ? payloadStart(value) : 0;
    if (readImage(value, start, "after")) {
      return true;
    }
    readImage(value, start, "before");
    return false;
  }

  /** Of a flat value, or of a key, whose columns come first. */
  void readRow(byte[] object) throws IOException {
    try (JsonParser parser = FACTORY.createParser(object)) {
      parser.nextToken();
      readColumns(parser);
    }
  }

  private int payloadStart(byte[] value) {
    if (Arrays.mismatch(known, value) != known.length || known.length == 0) {
      known =
          Arrays.copyOf(
              value,
              new String(value, StandardCharsets.ISO_8859_1).indexOf(PAYLOAD) + PAYLOAD.length());
    }
    return known.length;
  }

  private boolean readImage(byte[] value, int start, String field) throws IOException {
    try (JsonParser parser = FACTORY.createParser(value, start, value.length - start)) {
      parser.nextToken();
      while (!field.equals(parser.nextFieldName())) {
        parser.nextToken();
        parser.skipChildren();
      }
      boolean present = parser.nextToken() == JsonToken.START_OBJECT;
      if (present) {
        readColumns(parser);
      }
      return present;
    }
  }

  private void readColumns(JsonParser parser) throws IOException {
    for (int i = 0; i < types.length; i++) {
      boolean present =
          parser.nextFieldName(names[i]) && parser.nextToken() != JsonToken.VALUE_NULL;
      row.setField(i, present ? value(parser, types[i]) : null);
    }
  }

  private static Object value(JsonParser parser, Type type) throws IOException {
    return switch (type.typeId()) {
      case STRING -> StringData.fromString(parser.getText());
      case BOOLEAN -> parser.currentToken() == JsonToken.VALUE_TRUE;
      case DATE, INTEGER -> parser.getIntValue();
      case LONG -> parser.getLongValue();
      case DOUBLE -> parser.getDoubleValue();
      case TIMESTAMP -> timestamp(parser.getLongValue());
      case DECIMAL -> decimal(parser.getBinaryValue(), type);
      case UUID -> uuid(parser.getText());
      default -> throw new IllegalArgumentException("This job cannot read " + type);
    };
  }
}
