package io.icefold.bench.workload;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Turns the keys, or the values, of one topic into bytes. */
final class Converter {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private final Workload.Format format;
  private final NestedField root;
  private final byte[] prefix;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final Encoder avro = EncoderFactory.get().binaryEncoder(bytes, null);

  /** {@code root} is a required struct. For Avro, its schema goes into the registry. */
  Converter(Workload.Format format, String table, NestedField root, Registry registry) {
    this.format = format;
    this.root = root;
    prefix =
        switch (format) {
          case JSON, FLAT -> new byte[0];
          case SCHEMAS ->
              ("{\"schema\":" + ConnectSchemas.json(table, root) + ",\"payload\":")
                  .getBytes(StandardCharsets.UTF_8);
          case AVRO -> {
            int id =
                registry.register(ConnectSchemas.avro(table, root, new HashSet<>()).toString());
            yield ByteBuffer.allocate(5).putInt(1, id).array();
          }
        };
  }

  byte[] convert(@Nullable Object[] struct) {
    bytes.reset();
    bytes.writeBytes(prefix);
    try {
      if (format == Workload.Format.AVRO) {
        writeAvro(root, struct);
        avro.flush();
      } else {
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
          writeJson(json, root, struct);
          json.writeRaw(format == Workload.Format.SCHEMAS ? "}" : "");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeJson(JsonGenerator json, NestedField field, @Nullable Object value)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (field.type().typeId()) {
      case STRUCT -> {
        json.writeStartObject();
        int i = 0;
        for (NestedField member : field.type().asStructType().fields()) {
          json.writeFieldName(member.name());
          writeJson(json, member, ((Object[]) value)[i++]);
        }
        json.writeEndObject();
      }
      case INTEGER, DATE, LONG, TIMESTAMP -> json.writeNumber(((Number) value).longValue());
      case DOUBLE -> json.writeNumber((Double) value);
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case DECIMAL -> json.writeBinary(unscaled(value));
      default -> json.writeString(value.toString());
    }
  }

  private void writeAvro(NestedField field, @Nullable Object value) throws IOException {
    if (field.isOptional()) {
      avro.writeIndex(value == null ? 0 : 1);
    }
    if (value == null) {
      return;
    }
    switch (field.type().typeId()) {
      case STRUCT -> {
        int i = 0;
        for (NestedField member : field.type().asStructType().fields()) {
          writeAvro(member, ((Object[]) value)[i++]);
        }
      }
      case INTEGER, DATE, LONG, TIMESTAMP -> avro.writeLong(((Number) value).longValue());
      case DOUBLE -> avro.writeDouble((Double) value);
      case BOOLEAN -> avro.writeBoolean((Boolean) value);
      case DECIMAL -> avro.writeBytes(unscaled(value));
      default -> avro.writeString(value.toString());
    }
  }

  private static byte[] unscaled(Object decimal) {
    return ((BigDecimal) decimal).unscaledValue().toByteArray();
  }
}
