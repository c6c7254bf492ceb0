package io.icefold.columns;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.column.ParquetProperties;

/**
 * One field's Parquet bloom filter, as a table's properties ask for it.
 *
 * @param distinctValues the number expected, or zero when the table does not say
 */
public record BloomFilterSettings(double falsePositiveRate, long distinctValues, int maxBytes) {
  /** By field id. */
  static Map<Integer, BloomFilterSettings> of(Schema schema, Map<String, String> properties) {
    Map<Integer, BloomFilterSettings> filters = new HashMap<>();
    PropertyUtil.propertiesWithPrefix(
            properties, TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX)
        .forEach(
            (name, enabled) -> {
              NestedField field = schema.findField(name);
              if (field != null && Boolean.parseBoolean(enabled.strip())) {
                filters.put(field.fieldId(), of(name, properties));
              }
            });
    return filters;
  }

  private static BloomFilterSettings of(String name, Map<String, String> properties) {
    WriteProperties read = new WriteProperties(properties, false);
    return new BloomFilterSettings(
        read.number(
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + name,
            Double::valueOf,
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT),
        read.number(
            TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX + name, Long::valueOf, 0L),
        read.number(
            TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES,
            Integer::valueOf,
            TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT));
  }

  void applyTo(ParquetProperties.Builder builder, String path) {
    builder
        .withBloomFilterEnabled(path, true)
        .withBloomFilterFPP(path, falsePositiveRate)
        .withMaxBloomFilterBytes(maxBytes);
    if (distinctValues > 0) {
      builder.withBloomFilterNDV(path, distinctValues);
    }
  }
}
