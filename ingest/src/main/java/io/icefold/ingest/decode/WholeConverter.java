package io.icefold.ingest.decode;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.Binding;
import io.icefold.schemas.ConfigLines;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceType.Kind;
import java.util.Locale;
import org.apache.iceberg.types.Type;

/** Fills a boolean, an int or a long. */
final class WholeConverter extends Converter {
  private final boolean isBoolean;
  private final boolean takesBooleans;
  private final long min;
  private final long max;

  WholeConverter(Binding binding, int column) {
    super(binding, column);
    isBoolean = type.typeId() == Type.TypeID.BOOLEAN;
    takesBooleans = isBoolean || isFrom(Kind.BOOLEAN);
    boolean isInt = type.typeId() == Type.TypeID.INTEGER;
    min = isBoolean ? 0 : isInt ? Integer.MIN_VALUE : Long.MIN_VALUE;
    max = isBoolean ? 1 : isInt ? Integer.MAX_VALUE : Long.MAX_VALUE;
  }

  @Override
  void bool(boolean value, OpenRow row) {
    if (takesBooleans) {
      row.rows.putLong(column, value ? 1 : 0);
    } else {
      super.bool(value, row);
    }
  }

  @Override
  void integer(long value, OpenRow row) {
    if (value < min || value > max) {
      throw outOfRange();
    }
    row.rows.putLong(column, value);
  }

  private BadRecordException outOfRange() {
    String wider = isBoolean ? "int" : "long";
    return unfit("a number out of its range", ConfigLines.column(binding.path(), wider));
  }

  @Override
  void number(byte[] digits, int offset, int length, OpenRow row) {
    putNumber(parseDecimal(digits, offset, length), row);
  }

  @Override
  void real(double value, OpenRow row) {
    putNumber(value, row);
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    if (!isFrom(Kind.STRING) && from() != SourceRules.From.TEXT) {
      super.text(bytes, offset, length, row);
      return;
    }
    switch (ascii(bytes, offset, length).toLowerCase(Locale.ROOT)) {
      case "true" -> bool(true, row);
      case "false" -> bool(false, row);
      default -> number(bytes, offset, length, row);
    }
  }
}
