package io.icefold.ingest.decode;

import com.fasterxml.jackson.core.io.NumberInput;
import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.Binding;
import io.icefold.schemas.Casts;
import io.icefold.schemas.ConfigLines;
import io.icefold.schemas.Limits;
import io.icefold.schemas.Selection;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceType;
import io.icefold.schemas.SourceType.Kind;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Puts one field's values into one column, exactly or not at all. */
abstract class Converter extends ValueSink {
  /** Stands for the column of a value inside another, which is converted in a row of its own. */
  private static final int INNER = -1;

  final Binding binding;
  final Type type;
  final int column;

  private @Nullable OpenRow ownRow;

  Converter(Binding binding, int column) {
    super(column == INNER ? NO_COLUMN : column);
    this.binding = binding;
    this.type = binding.target().type();
    this.column = Math.max(column, 0);
  }

  /** For a top-level column. */
  static Converter of(Binding binding, Selection selection) {
    return of(binding, binding.position(), selection);
  }

  /** For a value that {@link #convert} is to return. */
  static Converter inner(Binding binding, Selection selection) {
    return of(binding, INNER, selection);
  }

  private static Converter of(Binding binding, int column, Selection selection) {
    if (binding.undecided() != null) {
      return new UndecidedConverter(binding, column, selection);
    }
    Type.TypeID target = binding.target().type().typeId();
    SourceType source = binding.source();
    boolean isUnscaled =
        binding.from() == From.BASE64
            && (target == Type.TypeID.INTEGER || target == Type.TypeID.LONG);
    if (source.kind() == Kind.DECIMAL || target == Type.TypeID.DECIMAL || isUnscaled) {
      return new DecimalConverter(binding, column);
    }
    return switch (target) {
      case BOOLEAN, INTEGER, LONG -> new WholeConverter(binding, column);
      case FLOAT, DOUBLE -> new RealConverter(binding, column);
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> new TemporalConverter(binding, column);
      case BINARY, FIXED, UUID -> new BytesConverter(binding, column);
      case VARIANT -> new VariantConverter(binding, column, selection);
      case STRUCT, LIST, MAP -> new NestedConverter(binding, column, selection);
      default -> {
        if (source.isTemporal()) {
          yield new TemporalConverter(binding, column);
        }
        yield source.kind() == Kind.BITS
            ? new BytesConverter(binding, column)
            : new TextConverter(binding, column, selection);
      }
    };
  }

  /** The internal value of a value from a full parser. */
  @Nullable Object convert(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (ownRow == null) {
      ownRow = new OpenRow(new Schema(NestedField.optional(1, "value", type)));
    }
    ownRow.begin();
    accept(value, ownRow);
    return ownRow.get(0);
  }

  /** The unit or encoding: the schema's where it has one, else the configured one. */
  final @Nullable From from() {
    SourceType source = binding.source();
    return source.from() != null || source.isTemporal() ? source.from() : binding.from();
  }

  final boolean isFrom(Kind kind) {
    return binding.source().kind() == kind;
  }

  /** Puts a number by way of objects. */
  final void putNumber(Number value, OpenRow row) {
    Object exact = Casts.number(value, type);
    if (exact == null) {
      throw unfit("a number that does not fit");
    }
    row.rows.put(column, exact);
  }

  final BigDecimal parseDecimal(byte[] digits, int offset, int length) {
    if (length > 2 * Limits.DIGITS) {
      throw tooManyDigits();
    }
    try {
      return bounded(NumberInput.parseBigDecimal(ascii(digits, offset, length), true));
    } catch (NumberFormatException e) {
      throw unfit("text that is not a finite number");
    }
  }

  final BigDecimal bounded(BigDecimal value) {
    if (value.scale() > Limits.DIGITS || value.scale() < -Limits.DIGITS) {
      throw tooManyDigits();
    }
    return value;
  }

  final BadRecordException tooManyDigits() {
    return new BadRecordException(
        "Column %s has a number past the limit of %s digits. Check what produces this topic."
            .formatted(name(), Limits.DIGITS));
  }

  /** Takes the URL-safe alphabet too, which one of Debezium's binary modes uses. */
  final byte[] parseBase64(byte[] text, int offset, int length) {
    byte[] spelled = Arrays.copyOfRange(text, offset, offset + length);
    try {
      return Base64.getDecoder().decode(spelled);
    } catch (IllegalArgumentException notBasic) {
      try {
        return Base64.getUrlDecoder().decode(spelled);
      } catch (IllegalArgumentException e) {
        throw unfit("text that is not base64");
      }
    }
  }

  static String ascii(byte[] bytes, int offset, int length) {
    return new String(bytes, offset, length, StandardCharsets.ISO_8859_1);
  }

  @Override
  final void mismatch(String form) {
    throw unfit(form);
  }

  final BadRecordException unfit(String what) {
    if (type.isNestedType() || type.typeId() == Type.TypeID.STRING) {
      return new BadRecordException(
          "Column %s has %s, which its type does not allow. Check what produces this topic, or set %s."
              .formatted(
                  name(), what, ConfigLines.list("exclude-columns", List.of(binding.path()))));
    }
    return unfit(what, ConfigLines.column(binding.path(), "string") + " to take it as text");
  }

  final BadRecordException unfit(String what, String remedy) {
    return new BadRecordException(
        "Column %s is of type %s, and the record has %s. Set %s."
            .formatted(name(), type, what, remedy));
  }

  /** Stops the table, since every record would be a dead letter. */
  final IcefoldException askFrom(String doubt, String likely, String others) {
    return new IcefoldException(
        "Column %s is of type %s, and the records do not say %s. Set %s, or %s."
            .formatted(
                name(), type, doubt, ConfigLines.column(binding.path(), type, likely), others));
  }

  private String name() {
    return ConfigLines.quoted(binding.path());
  }
}
