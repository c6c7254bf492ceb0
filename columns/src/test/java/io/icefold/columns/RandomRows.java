package io.icefold.columns;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;

/** Seeded rows of internal values, whose columns differ in nulls, repeats and runs. */
final class RandomRows {
  static final List<Type> PRIMITIVES =
      Stream.of(
              "boolean",
              "int",
              "long",
              "float",
              "double",
              "date",
              "time",
              "timestamp",
              "timestamptz",
              "timestamp_ns",
              "timestamptz_ns",
              "string",
              "uuid",
              "fixed[5]",
              "binary",
              "decimal(7,2)",
              "decimal(18,4)",
              "decimal(19,0)",
              "decimal(38,10)")
          .<Type>map(Types::fromPrimitiveString)
          .toList();

  /** Each primitive type, required and optional. Field ids count from 1. */
  static final Schema FLAT = new Schema(flatFields());

  static final Schema EVERYTHING = everything();

  private static final String[] TEXT = {"", "a", "b", "\0", "é", "\uffff", "😀", "common start "};
  private static final double[] ODD_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };

  private RandomRows() {}

  private static List<NestedField> flatFields() {
    List<NestedField> fields = new ArrayList<>();
    for (Type type : PRIMITIVES) {
      fields.add(required(fields.size() + 1, "c" + fields.size(), type));
      fields.add(optional(fields.size() + 1, "odd name " + fields.size(), type));
    }
    return fields;
  }

  private static Schema everything() {
    List<NestedField> fields = flatFields();
    Type point =
        Types.StructType.of(
            required(101, "x", Types.DoubleType.get()),
            optional(102, "label", Types.StringType.get()),
            optional(103, "cost", Types.DecimalType.of(30, 2)));
    fields.add(3, optional(100, "point", point));
    fields.add(optional(110, "tags", Types.ListType.ofOptional(111, Types.StringType.get())));
    fields.add(optional(115, "nothing", Types.UnknownType.get()));
    Type lists = Types.ListType.ofRequired(123, Types.TimestampType.withZone());
    fields.add(
        required(120, "map", Types.MapType.ofOptional(121, 122, Types.StringType.get(), lists)));
    fields.add(optional(130, "doc", Types.VariantType.get()));
    return new Schema(fields);
  }

  static List<StructLike> rows(Schema schema, int count, Random random) {
    List<StructLike> rows = new ArrayList<>();
    for (int row = 0; row < count; row++) {
      rows.add(GenericRecord.create(schema));
    }
    for (int column = 0; column < schema.columns().size(); column++) {
      NestedField field = schema.columns().get(column);
      int nullPercent = field.isRequired() ? 0 : pick(random, 0, 1, 50, 99, 100);
      int distinct = pick(random, 1, 2, 9, 300, Integer.MAX_VALUE);
      int runLength = pick(random, 1, 1, 12, 200);
      long salt = random.nextLong();
      Object value = null;
      for (int row = 0; row < count; row++) {
        if (row == 0 || random.nextInt(runLength) == 0) {
          Random source = new Random(Bytes.mix(salt + random.nextInt(distinct)));
          value = random.nextInt(100) < nullPercent ? null : value(field.type(), source);
        }
        rows.get(row).set(column, value);
      }
    }
    return rows;
  }

  static int pick(Random random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  static Object value(Type type, Random random) {
    long number = random.nextLong() >> random.nextInt(64);
    double real =
        random.nextInt(30) == 0 ? ODD_NUMBERS[random.nextInt(5)] : random.nextGaussian() * 1e6;
    return switch (type.typeId()) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> (int) number;
      case DATE -> (int) (number % 100_000);
      case LONG, TIMESTAMP_NANO -> number;
      case TIMESTAMP -> number >> 8;
      case TIME -> Math.floorMod(number, 86_400_000_000L);
      case FLOAT -> (float) real;
      case DOUBLE -> real;
      case STRING ->
          random
              .ints(random.nextInt(9), 0, TEXT.length)
              .mapToObj(i -> TEXT[i])
              .collect(Collectors.joining());
      case UUID -> new UUID(number, random.nextLong());
      case FIXED -> bytes(((Types.FixedType) type).length(), random);
      case BINARY -> bytes(random.nextInt(20), random);
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger digits =
            new BigInteger(random.nextInt(130), random)
                .mod(BigInteger.TEN.pow(decimal.precision()));
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), decimal.scale());
      }
      case VARIANT -> Variant.of(Variants.emptyMetadata(), Variants.of("v" + number));
      case UNKNOWN -> null;
      default -> nested(type.asNestedType(), random);
    };
  }

  private static Object nested(Type.NestedType type, Random random) {
    Function<NestedField, Object> child =
        field -> field.isOptional() && random.nextInt(4) == 0 ? null : value(field.type(), random);
    List<NestedField> fields = type.fields();
    if (type.isStructType()) {
      return record(type.asStructType(), fields.stream().map(child).toArray());
    }
    int size = random.nextInt(4);
    if (type.isListType()) {
      return Stream.generate(() -> child.apply(fields.get(0))).limit(size).toList();
    }
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < size; i++) {
      map.put(child.apply(fields.get(0)), child.apply(fields.get(1)));
    }
    return map;
  }

  private static ByteBuffer bytes(int length, Random random) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) pick(random, 0, 0, 1, 127, 128, 255);
    }
    return ByteBuffer.wrap(bytes);
  }

  static StructLike record(Types.StructType type, Object... values) {
    StructLike record = GenericRecord.create(type);
    for (int i = 0; i < values.length; i++) {
      record.set(i, values[i]);
    }
    return record;
  }

  static RowBuffer buffer(Schema schema, List<StructLike> rows) {
    RowBuffer buffer = new RowBuffer(schema);
    for (StructLike row : rows) {
      buffer.begin();
      for (int column = row.size() - 1; column >= 0; column--) {
        buffer.put(column, row.get(column, Object.class));
      }
      buffer.end();
    }
    return buffer;
  }

  static ColumnBatch batch(Schema schema, List<StructLike> rows) {
    ColumnBatch batch = new ColumnBatch(schema);
    for (StructLike row : rows) {
      for (int column = 0; column < row.size(); column++) {
        batch.vector(column).add(row.get(column, Object.class));
      }
    }
    batch.setSize(rows.size());
    return batch;
  }

  /** Rows as lists, which compare by content. */
  static List<Object> plain(List<StructLike> rows) {
    return rows.stream().map(RandomRows::plainValue).toList();
  }

  static List<Object> plain(ColumnBatch batch) {
    List<Object> rows = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      List<Object> values = new ArrayList<>();
      for (int column = 0; column < batch.schema().columns().size(); column++) {
        values.add(plainValue(batch.vector(column).get(row)));
      }
      rows.add(values);
    }
    return rows;
  }

  static Object plainValue(Object value) {
    if (value instanceof StructLike struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(i -> plainValue(struct.get(i, Object.class)))
          .toList();
    }
    return value instanceof Variant variant ? variant.value().asPrimitive().get() : value;
  }

  /** Reports the first row that differs, not thousands of them. */
  static void assertSameRows(List<Object> actual, List<Object> expected) {
    for (int row = 0; row < Math.min(actual.size(), expected.size()); row++) {
      if (!actual.get(row).equals(expected.get(row))) {
        assertThat(actual.get(row)).as("row %d", row).isEqualTo(expected.get(row));
      }
    }
    assertThat(actual.size()).as("rows").isEqualTo(expected.size());
  }
}
