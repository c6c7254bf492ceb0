package io.icefold.ingest.decode;

import io.icefold.columns.RowBuffer;
import io.icefold.schemas.JsonNumber;
import io.icefold.schemas.Placeholders;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one field's value in whatever form a record has it. A null is never passed on. */
abstract class ValueSink {
  static final int NO_COLUMN = -1;

  /** The top-level column in which a placeholder leaves a gap. */
  private final int gapColumn;

  ValueSink(int gapColumn) {
    this.gapColumn = gapColumn;
  }

  /** A value in a form that this field cannot have. */
  abstract void mismatch(String form);

  void bool(boolean value, OpenRow row) {
    mismatch("a boolean");
  }

  void integer(long value, OpenRow row) {
    mismatch("a number");
  }

  /** A well-formed JSON number that is not a long. */
  void number(byte[] digits, int offset, int length, OpenRow row) {
    mismatch("a fraction or a very large number");
  }

  void real(double value, OpenRow row) {
    mismatch("a fraction");
  }

  /** Valid UTF-8. */
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    mismatch("text");
  }

  void binary(byte[] bytes, int offset, int length, OpenRow row) {
    mismatch("bytes");
  }

  /** A List or a Map. */
  void tree(Object value, OpenRow row) {
    mismatch(value instanceof List ? "an array" : "an object");
  }

  final void acceptText(byte[] bytes, int offset, int length, OpenRow row) {
    if (Placeholders.isUnchanged(bytes, offset, length) && gapColumn != NO_COLUMN) {
      row.putGap(gapColumn, RowBuffer.Gap.UNCHANGED);
    } else {
      text(bytes, offset, length, row);
    }
  }

  final void acceptBinary(byte[] bytes, int offset, int length, OpenRow row) {
    if (Placeholders.isUnchanged(bytes, offset, length) && gapColumn != NO_COLUMN) {
      row.putGap(gapColumn, RowBuffer.Gap.UNCHANGED);
    } else {
      binary(bytes, offset, length, row);
    }
  }

  /** A value from a full parser. */
  final void accept(@Nullable Object value, OpenRow row) {
    if (value instanceof Long whole) {
      integer(whole, row);
    } else if (value instanceof String string) {
      byte[] bytes = string.getBytes(StandardCharsets.UTF_8);
      acceptText(bytes, 0, bytes.length, row);
    } else if (value instanceof Boolean flag) {
      bool(flag, row);
    } else if (value instanceof JsonNumber json) {
      byte[] digits = json.text().getBytes(StandardCharsets.US_ASCII);
      number(digits, 0, digits.length, row);
    } else if (value instanceof Number fraction) {
      real(fraction.doubleValue(), row);
    } else if (value instanceof byte[] bytes) {
      acceptBinary(bytes, 0, bytes.length, row);
    } else if (value != null && gapColumn != NO_COLUMN && Placeholders.isUnchanged(value)) {
      row.putGap(gapColumn, RowBuffer.Gap.UNCHANGED);
    } else if (value != null) {
      tree(value, row);
    }
  }
}
