package io.icefold.columns;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/** A finished file's Iceberg metrics, from its footer and what its column writers tracked. */
final class FileMetrics {
  private FileMetrics() {}

  static Metrics of(
      ParquetMetadata footer,
      Stream<FieldMetrics<?>> tracked,
      Schema schema,
      MetricsConfig config) {
    return ParquetUtil.footerMetrics(footer, tracked, byStoredNames(config, schema, footer));
  }

  /**
   * Modes are looked up by the names in the footer, where odd characters are escaped. A column such
   * as "card number" would lose its mode, and show in the bounds values that it was to hide.
   */
  private static MetricsConfig byStoredNames(
      MetricsConfig config, Schema schema, ParquetMetadata footer) {
    Map<Integer, String> stored =
        ParquetSchemaUtil.convertAndPrune(footer.getFileMetaData().getSchema()).idToName();
    if (stored.equals(schema.idToName())) {
      return config;
    }
    Map<String, String> modes = new HashMap<>();
    stored.forEach(
        (fieldId, name) ->
            modes.put(
                TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + name,
                config.columnMode(schema.findColumnName(fieldId)).toString()));
    return MetricsConfig.from(modes, null, null);
  }
}
