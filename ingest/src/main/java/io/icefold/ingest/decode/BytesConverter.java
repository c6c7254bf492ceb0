package io.icefold.ingest.decode;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.Binding;
import io.icefold.schemas.Casts;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType.Kind;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Fills a binary, fixed or uuid column, and turns bit strings the right way round. */
final class BytesConverter extends Converter {
  private static final int UUID_BYTES = 16;
  private static final int UUID_CHARACTERS = 36;
  private static final Pattern HEX = Pattern.compile("[0-9a-f]++");

  private final boolean spellsUuid;

  /** Negative for any. */
  private final int requiredLength;

  private final byte[] uuid = new byte[UUID_BYTES];

  BytesConverter(Binding binding, int column) {
    super(binding, column);
    boolean isUuid = type.typeId() == Type.TypeID.UUID;
    spellsUuid = isFrom(Kind.UUID) || (isUuid && from() != From.BASE64);
    requiredLength =
        type instanceof Types.FixedType fixed ? fixed.length() : isUuid ? UUID_BYTES : -1;
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    if (spellsUuid) {
      parseUuid(bytes, offset, length);
      binary(uuid, 0, UUID_BYTES, row);
    } else if (from() == From.TEXT) {
      binary(bytes, offset, length, row);
    } else if (from() == null && HEX.matcher(ascii(bytes, offset, length)).matches()) {
      throw askFrom("how it is encoded", "base64", "take hex as it is, as a string");
    } else {
      byte[] value = parseBase64(bytes, offset, length);
      binary(value, 0, value.length, row);
    }
  }

  private void parseUuid(byte[] text, int offset, int length) {
    if (length != UUID_CHARACTERS) {
      throw notUuid();
    }
    int at = offset;
    for (int i = 0; i < UUID_BYTES; i++, at += 2) {
      boolean startsGroup = i >= 4 && i <= 10 && i % 2 == 0;
      if ((startsGroup && text[at++] != '-')
          || !HexFormat.isHexDigit(text[at])
          || !HexFormat.isHexDigit(text[at + 1])) {
        throw notUuid();
      }
      uuid[i] =
          (byte) (HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]));
    }
  }

  private BadRecordException notUuid() {
    return unfit("text that is not a UUID");
  }

  @Override
  void binary(byte[] bytes, int offset, int length, OpenRow row) {
    if (isFrom(Kind.BITS)) {
      byte[] bits = new byte[Math.max(length, (binding.source().precision() + 7) / 8)];
      for (int i = 0; i < length; i++) {
        bits[bits.length - 1 - i] = bytes[offset + i];
      }
      put(bits, 0, bits.length, row);
    } else {
      put(bytes, offset, length, row);
    }
  }

  private void put(byte[] bytes, int offset, int length, OpenRow row) {
    if (requiredLength >= 0 && length != requiredLength) {
      throw unfit("bytes of another length");
    }
    if (type.typeId() == Type.TypeID.STRING) {
      ByteBuffer value = ByteBuffer.wrap(bytes, offset, length);
      row.rows.put(column, Casts.cast(value, Types.BinaryType.get(), type));
    } else {
      row.rows.putBytes(column, bytes, offset, length);
    }
  }
}
