package io.icefold.schemas;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Recognizes what Debezium sends in place of values that it does not have. */
public final class Placeholders {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(StandardCharsets.UTF_8);

  /** Text; bytes in base64 and in hex; an hstore. */
  private static final List<String> TEXTS =
      List.of(
          TEXT,
          Base64.getEncoder().encodeToString(BYTES),
          HexFormat.of().formatHex(BYTES),
          "{\"" + TEXT + "\":\"" + TEXT + "\"}");

  private static final String AS_UUID = UUID.nameUUIDFromBytes(BYTES).toString();
  private static final List<Long> AS_NUMBERS = TEXT.chars().mapToObj(Long::valueOf).toList();

  private static final List<Object> MADE_UP =
      List.of(
          false, "", "{}", "0", "0.0", new UUID(0, 0), ByteBuffer.allocate(0), List.of(), Map.of());

  /** No two spellings are equally long, so most values are ruled out by their length. */
  private static final byte[][] BY_LENGTH = new byte[Long.SIZE][];

  static {
    TEXTS.forEach(text -> BY_LENGTH[text.length()] = text.getBytes(StandardCharsets.UTF_8));
  }

  private Placeholders() {}

  /** For a string's UTF-8, or for a binary value. */
  public static boolean isUnchanged(byte[] bytes, int offset, int length) {
    byte[] spelling = length < BY_LENGTH.length ? BY_LENGTH[length] : null;
    return spelling != null
        && bytes[offset] == spelling[0]
        && Arrays.equals(bytes, offset, offset + length, spelling, 0, length);
  }

  /** Whether an internal value is one that Debezium makes up where it has none to send. */
  public static boolean isMadeUp(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue() == 0;
    }
    return MADE_UP.contains(value);
  }

  /** For a string, an array or a map. */
  public static boolean isUnchanged(Object tree) {
    if (tree instanceof String text) {
      return TEXTS.contains(text);
    }
    if (tree instanceof Map<?, ?> map) {
      return map.size() == 1 && TEXT.equals(map.get(TEXT));
    }
    if (!(tree instanceof List<?> list)) {
      return false;
    }
    if (list.size() != 1) {
      return list.equals(AS_NUMBERS);
    }
    Object only = list.get(0);
    return only instanceof String text
        ? isUnchanged(text) || text.equals(AS_UUID)
        : only instanceof byte[] bytes && Arrays.equals(bytes, BYTES);
  }
}
