package io.icefold.ingest.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.icefold.common.BadRecordException;
import io.icefold.schemas.JsonNumber;
import io.icefold.schemas.Limits;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The full JSON parser. Its trees hold the values that {@link Sighting} lists. */
final class JsonTrees {
  /** A Connect schema takes two levels to describe one, and the envelope a few more. */
  private static final int MAX_DEPTH = 2 * Limits.NESTING + 8;

  private static final int MAX_LONG_CHARACTERS = 20;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Limits.RECORD_BYTES)
                  .maxNumberLength(2 * Limits.DIGITS)
                  .maxNestingDepth(MAX_DEPTH)
                  .build())
          .build();

  private JsonTrees() {}

  /** Parses exactly one value. Jackson's messages quote the input, so none is passed on. */
  static @Nullable Object parse(byte[] bytes, int offset, int length) {
    CharBuffer text = decode(bytes, offset, length);
    int start = text.hasRemaining() && text.get(0) == '\uFEFF' ? 1 : 0;
    try (JsonParser parser = JSON.createParser(text.array(), start, text.limit() - start)) {
      if (parser.nextToken() == null) {
        throw malformed("is empty, and only a null value is a tombstone");
      }
      Object value = read(parser);
      if (parser.nextToken() != null) {
        throw malformed("has more after its first JSON value");
      }
      return value;
    } catch (StreamConstraintsException e) {
      throw malformed(
          "is past a limit: %s levels of nesting, %s digits in a number or 50,000 characters in a name"
              .formatted(Limits.NESTING, Limits.DIGITS));
    } catch (JsonProcessingException e) {
      throw malformed(
          "is not JSON, or is cut off"
              + (e.getLocation() == null
                  ? ""
                  : ", at character " + e.getLocation().getCharOffset()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static CharBuffer decode(byte[] bytes, int offset, int length) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset, length));
    } catch (CharacterCodingException e) {
      throw malformed("has text that is not UTF-8");
    }
  }

  private static @Nullable Object read(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser);
      case START_ARRAY -> readArray(parser);
      case VALUE_STRING -> wellFormed(parser.getText());
      case VALUE_NUMBER_INT ->
          parser.getTextLength() > MAX_LONG_CHARACTERS
                  || parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? new JsonNumber(parser.getText())
              : (Object) parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> new JsonNumber(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  private static Object readObject(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (object.containsKey(name)) {
        throw malformed("has a field twice in one object");
      }
      parser.nextToken();
      object.put(wellFormed(name), read(parser));
    }
    return object;
  }

  private static Object readArray(JsonParser parser) throws IOException {
    List<@Nullable Object> array = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      array.add(read(parser));
    }
    return array;
  }

  /** An escape can spell half a surrogate pair, which UTF-8 cannot. */
  private static String wellFormed(String text) {
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw malformed("has text with half of a surrogate pair");
      }
      i += Character.charCount(codePoint);
    }
    return text;
  }

  /** Refuses a column's value that nests past the limit. */
  static void checkNesting(@Nullable Object value, int levelsLeft) {
    Collection<?> inner =
        value instanceof Map<?, ?> map ? map.values() : value instanceof List<?> list ? list : null;
    if (inner != null) {
      if (levelsLeft == 0) {
        throw Limits.tooDeep();
      }
      inner.forEach(each -> checkNesting(each, levelsLeft - 1));
    }
  }

  static BadRecordException malformed(String what) {
    return new BadRecordException("The record " + what + ". Check what produces this topic.");
  }

  static String write(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> map) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(entry.getKey().toString());
        write(entry.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> list) {
      out.writeStartArray();
      for (Object element : list) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof JsonNumber number) {
      out.writeNumber(number.text());
    } else {
      out.writeObject(value);
    }
  }
}
