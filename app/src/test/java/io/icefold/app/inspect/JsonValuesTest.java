package io.icefold.app.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;

class JsonValuesTest {
  @Test
  void nestedValuesAreObjectsByName() {
    Types.StructType type =
        Types.StructType.of(
            NestedField.optional(
                1,
                "prices",
                Types.MapType.ofOptional(2, 3, Types.DateType.get(), Types.DecimalType.of(9, 2))),
            NestedField.optional(4, "ratios", Types.ListType.ofOptional(5, Types.DoubleType.get())),
            NestedField.optional(6, "bytes", Types.BinaryType.get()));
    GenericRecord value = GenericRecord.create(type);
    value.set(0, Map.of(1, new BigDecimal("1.50")));
    value.set(1, Arrays.asList(0.5, null, Double.NaN));
    value.set(2, ByteBuffer.wrap(new byte[] {10, -1}));

    assertThat(JsonValues.text(type, value))
        .isEqualTo(
            "{\"prices\":{\"1970-01-02\":\"1.50\"},\"ratios\":[0.5,null,\"NaN\"],\"bytes\":\"0AFF\"}");
  }

  @Test
  void aVariantIsItsDocument() {
    VariantMetadata names = Variants.metadata("day", "items");
    ValueArray items = Variants.array();
    items.add(Variants.of("a"));
    items.add(Variants.of(new BigDecimal("1.5")));
    items.add(Variants.ofNull());
    ShreddedObject document = Variants.object(names);
    document.put("day", Variants.ofIsoDate("2026-03-01"));
    document.put("items", items);

    assertThat(JsonValues.text(Types.VariantType.get(), Variant.of(names, document)))
        .isEqualTo("{\"day\":\"2026-03-01\",\"items\":[\"a\",1.5,null]}");
  }
}
