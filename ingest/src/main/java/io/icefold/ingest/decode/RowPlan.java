package io.icefold.ingest.decode;

import io.icefold.columns.RowBuffer;
import io.icefold.common.BadRecordException;
import io.icefold.schemas.Binding;
import io.icefold.schemas.ConfigLines;
import io.icefold.schemas.Placeholders;
import io.icefold.schemas.Selection;
import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceRules.MissingFields;
import io.icefold.schemas.SourceType.Kind;
import io.icefold.schemas.TableMapping;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** How the fields of one shape of row, or of key, fill a table's columns. */
final class RowPlan {
  /** A field that is known, and that no column takes. */
  static final Field PASSED_OVER = new Field(null, ValueSink.NO_COLUMN);

  private final Binding binding;
  private final Selection selection;
  private final boolean flattened;
  private final Map<String, Field> fields = new HashMap<>();
  private final int[] keyColumns;
  private final int[] requiredColumns;
  private final boolean keepsAbsent;
  private final boolean hasFills;

  /** For each column, the number of the last row that named it. */
  private final long[] namedIn;

  private long rowNumber;

  /** Where a field's values go. The column is negative for a field that is not one. */
  record Field(@Nullable ValueSink sink, int column) {}

  RowPlan(TableMapping table, Binding binding, boolean flattened, MissingFields missing) {
    this.binding = binding;
    this.selection = table.selection();
    this.flattened = flattened;
    for (Binding field : binding.fields()) {
      fields.put(field.name(), new Field(Converter.of(field, selection), field.position()));
    }
    binding.source().fields().forEach(field -> fields.putIfAbsent(field.name(), PASSED_OVER));
    List<NestedField> columns = table.table().schema().columns();
    this.keyColumns = table.keyColumns();
    this.requiredColumns =
        IntStream.range(0, columns.size())
            .filter(column -> columns.get(column).isRequired() && !isKey(column))
            .filter(column -> !table.table().isAppend())
            .toArray();
    this.keepsAbsent = isUntyped() && missing == MissingFields.KEEP && !table.table().isAppend();
    this.hasFills = !binding.fills().isEmpty();
    this.namedIn = new long[columns.size()];
  }

  private boolean isUntyped() {
    return binding.source().kind() == Kind.UNTYPED;
  }

  private boolean isKey(int column) {
    return Arrays.stream(keyColumns).anyMatch(key -> key == column);
  }

  /** Null for a field that the table does not know. */
  @Nullable Field field(String name) {
    if (flattened && Fact.isAdded(name)) {
      Fact fact = Fact.inFlattened(name);
      return fact == null ? PASSED_OVER : new Field(fact.sink, ValueSink.NO_COLUMN);
    }
    Field field = fields.get(name);
    return field == null && isUntyped() && !selection.keeps(name) ? PASSED_OVER : field;
  }

  /** Whether this shape has every column of the table's key. */
  boolean hasKeyFields() {
    return Arrays.stream(keyColumns)
        .allMatch(key -> binding.fields().stream().anyMatch(field -> field.position() == key));
  }

  /** Starts the count of the columns that a row names. */
  void startRow() {
    rowNumber++;
  }

  /** False when the row has named this column already, in another spelling. */
  boolean claim(int column) {
    boolean first = namedIn[column] != rowNumber;
    namedIn[column] = rowNumber;
    return first;
  }

  /** Puts a row from a full parser. */
  void put(Map<String, @Nullable Object> values, OpenRow row) {
    startRow();
    values.forEach(
        (name, value) -> {
          Field field = field(name);
          if (field == null || (field.column >= 0 && !claim(field.column))) {
            throw new BadRecordException(
                "The record has a field %s that its schema lacks. Check what produces this topic."
                    .formatted(ConfigLines.quoted(name)));
          }
          if (field.sink != null) {
            field.sink.accept(value, row);
          }
        });
  }

  /** The known fields of a row whose values their columns refuse. */
  Set<String> unfit(Map<String, @Nullable Object> values, OpenRow scratch) {
    Set<String> unfit = new HashSet<>();
    values.forEach(
        (name, value) -> {
          try {
            scratch.begin();
            put(Collections.singletonMap(name, value), scratch);
          } catch (BadRecordException refused) {
            unfit.add(name);
          }
        });
    return unfit;
  }

  /** Whether the row left out a key column altogether. */
  boolean omittedKey() {
    for (int column : keyColumns) {
      if (namedIn[column] != rowNumber) {
        return true;
      }
    }
    return false;
  }

  boolean hasKey(OpenRow row) {
    for (int column : keyColumns) {
      if (row.isNull(column)) {
        return false;
      }
    }
    return true;
  }

  /** Gives the columns that the row does not have their values, and checks the required ones. */
  void finish(OpenRow row) {
    if (hasFills) {
      binding.fills().forEach(row.rows::put);
    }
    if (keepsAbsent) {
      keepAbsent(row);
    }
    if (!hasKey(row)) {
      throw missing(keyColumns, row, "key");
    }
    for (int column : requiredColumns) {
      if (row.isNull(column) && row.gap(column) == null) {
        throw missing(new int[] {column}, row, "required");
      }
    }
  }

  private void keepAbsent(OpenRow row) {
    for (int column = 0; column < namedIn.length; column++) {
      if (namedIn[column] != rowNumber && row.isNull(column)) {
        row.putGap(column, RowBuffer.Gap.ABSENT);
      }
    }
  }

  private static BadRecordException missing(int[] columns, OpenRow row, String kind) {
    int column = Arrays.stream(columns).filter(row::isNull).findFirst().orElseThrow();
    return new BadRecordException(
        "The record has no value for %s column %s. Check what produces this topic."
            .formatted(kind, ConfigLines.quoted(row.rows.schema().columns().get(column).name())));
  }

  /**
   * Whether a deleted row looks as PostgreSQL's connector makes it up when the database sent only
   * the key: every other column null, zero, empty or its default.
   */
  boolean isMadeUp(OpenRow row, List<String> kafkaKey) {
    for (Binding field : binding.fields()) {
      Object value = kafkaKey.contains(field.name()) ? null : row.get(field.position());
      if (value != null && !Placeholders.isMadeUp(value) && !value.equals(defaultOf(field))) {
        return false;
      }
    }
    return true;
  }

  private @Nullable Object defaultOf(Binding field) {
    SourceField declared = binding.source().field(field.name());
    return declared == null || declared.defaultValue() == null
        ? null
        : Converter.inner(field, selection).convert(declared.defaultValue());
  }

  /** Nulls the columns that the Kafka key does not have. */
  void keepOnly(List<String> kafkaKey, OpenRow row) {
    Set<Integer> kept = new HashSet<>();
    kafkaKey.stream().map(fields::get).filter(Objects::nonNull).forEach(f -> kept.add(f.column));
    IntStream.range(0, namedIn.length).filter(c -> !kept.contains(c)).forEach(row.rows::putNull);
  }
}
