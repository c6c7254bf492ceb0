package io.icefold.ingest.decode;

import io.icefold.schemas.Binding;
import io.icefold.schemas.Casts;
import io.icefold.schemas.JsonNumber;
import io.icefold.schemas.Selection;
import io.icefold.schemas.SourceRules.From;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.jspecify.annotations.Nullable;

/** Fills a variant from a value as it is spelled, or from the JSON that a text holds. */
final class VariantConverter extends Converter {
  private static final int MAX_DECIMAL_DIGITS = 38;

  private final Selection selection;
  private final boolean textIsJson;

  VariantConverter(Binding binding, int column, Selection selection) {
    super(binding, column);
    this.selection = selection;
    this.textIsJson =
        binding.source().name().equals("io.debezium.data.Json") || from() == From.TEXT;
  }

  @Override
  void bool(boolean value, OpenRow row) {
    put(value, row);
  }

  @Override
  void integer(long value, OpenRow row) {
    put(value, row);
  }

  @Override
  void number(byte[] digits, int offset, int length, OpenRow row) {
    put(new JsonNumber(ascii(digits, offset, length)), row);
  }

  @Override
  void real(double value, OpenRow row) {
    put(value, row);
  }

  @Override
  void text(byte[] bytes, int offset, int length, OpenRow row) {
    Object value =
        textIsJson
            ? JsonTrees.parse(bytes, offset, length)
            : new String(bytes, offset, length, StandardCharsets.UTF_8);
    put(value, row);
  }

  @Override
  void tree(Object value, OpenRow row) {
    put(value, row);
  }

  private void put(@Nullable Object whole, OpenRow row) {
    Object value = selection.prune(binding.path(), whole);
    Set<String> names = new TreeSet<>();
    collectNames(value, names);
    VariantMetadata metadata = Variants.metadata(names);
    row.rows.put(column, Variant.of(metadata, variant(value, metadata)));
  }

  private static void collectNames(@Nullable Object value, Set<String> names) {
    if (value instanceof Map<?, ?> map) {
      map.keySet().forEach(name -> names.add(name.toString()));
      map.values().forEach(each -> collectNames(each, names));
    } else if (value instanceof List<?> list) {
      list.forEach(each -> collectNames(each, names));
    }
  }

  private VariantValue variant(@Nullable Object value, VariantMetadata metadata) {
    if (value instanceof Map<?, ?> map) {
      ShreddedObject object = Variants.object(metadata);
      map.forEach((name, each) -> object.put(name.toString(), variant(each, metadata)));
      return object;
    }
    if (value instanceof List<?> list) {
      ValueArray array = Variants.array();
      list.forEach(each -> array.add(variant(each, metadata)));
      return array;
    }
    return value == null ? Variants.ofNull() : scalar(value);
  }

  private VariantValue scalar(Object value) {
    if (value instanceof JsonNumber number) {
      byte[] digits = number.text().getBytes(StandardCharsets.US_ASCII);
      return exact(parseDecimal(digits, 0, digits.length));
    }
    if (value instanceof Number number) {
      return value instanceof Long
          ? Variants.of(number.longValue())
          : Variants.of(number.doubleValue());
    }
    if (value instanceof byte[] bytes) {
      return Variants.of(ByteBuffer.wrap(bytes));
    }
    return value instanceof Boolean flag ? Variants.of(flag) : Variants.of(value.toString());
  }

  private VariantValue exact(BigDecimal value) {
    if (value.scale() >= 0 && Math.max(value.precision(), value.scale()) <= MAX_DECIMAL_DIGITS) {
      return Variants.of(value);
    }
    if (Casts.number(value, Types.DoubleType.get()) instanceof Double real) {
      return Variants.of(real);
    }
    throw unfit("a number that neither a decimal nor a double holds");
  }
}
