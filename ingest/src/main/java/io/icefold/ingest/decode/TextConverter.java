package io.icefold.ingest.decode;

import io.icefold.schemas.Binding;
import io.icefold.schemas.Selection;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceType.Kind;
import java.util.Arrays;
import java.util.Base64;
import org.apache.iceberg.types.Type;

/** Fills a string. Objects and arrays become JSON text. */
final class TextConverter extends Converter {
  private final Selection selection;
  private final boolean takesText;
  private final boolean decodesBase64;

  TextConverter(Binding binding, int column, Selection selection) {
    super(binding, column);
    this.selection = selection;
    this.decodesBase64 = binding.from() == SourceRules.From.BASE64;
    this.takesText = !isFrom(Kind.INT) && !isFrom(Kind.LONG) && !isFrom(Kind.BOOLEAN) && isString();
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    if (decodesBase64) {
      byte[] decoded = parseBase64(bytes, offset, length);
      binary(decoded, 0, decoded.length, row);
    } else if (takesText) {
      row.rows.putBytes(column, bytes, offset, length);
    } else {
      super.text(bytes, offset, length, row);
    }
  }

  @Override
  void bool(boolean value, OpenRow row) {
    putSpelled(Boolean.toString(value), row);
  }

  @Override
  void integer(long value, OpenRow row) {
    putSpelled(Long.toString(value), row);
  }

  @Override
  void number(byte[] digits, int offset, int length, OpenRow row) {
    putSpelled(ascii(digits, offset, length), row);
  }

  @Override
  void real(double value, OpenRow row) {
    putSpelled(isFrom(Kind.FLOAT) ? Float.toString((float) value) : Double.toString(value), row);
  }

  @Override
  void binary(byte[] bytes, int offset, int length, OpenRow row) {
    if (decodesBase64) {
      row.rows.put(column, JsonTrees.decode(bytes, offset, length).toString());
    } else {
      byte[] value = Arrays.copyOfRange(bytes, offset, offset + length);
      putSpelled(Base64.getEncoder().encodeToString(value), row);
    }
  }

  @Override
  void tree(Object value, OpenRow row) {
    putSpelled(JsonTrees.write(selection.prune(binding.path(), value)), row);
  }

  private void putSpelled(String text, OpenRow row) {
    if (isFrom(Kind.STRING) || !isString()) {
      throw unfit("a value other than text");
    }
    row.rows.put(column, text);
  }

  /** False for the types that no source maps to, such as geometry. */
  private boolean isString() {
    return type.typeId() == Type.TypeID.STRING;
  }
}
