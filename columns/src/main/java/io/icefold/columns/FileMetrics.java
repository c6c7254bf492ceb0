package io.icefold.columns;

import java.nio.ByteBuffer;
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
import org.apache.iceberg.types.Type;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** A finished file's Iceberg metrics, from its footer and what its column writers tracked. */
final class FileMetrics {
  private FileMetrics() {}

  static Metrics of(
      ParquetMetadata footer,
      Stream<FieldMetrics<?>> tracked,
      Schema schema,
      ParquetSink.Options options) {
    Metrics metrics =
        ParquetUtil.footerMetrics(
            footer, tracked, byStoredNames(options.metrics(), schema, footer));
    if (metrics.lowerBounds() == null) {
      return metrics;
    }
    Map<Integer, ByteBuffer> lower = new HashMap<>(metrics.lowerBounds());
    Map<Integer, ByteBuffer> upper = new HashMap<>(metrics.upperBounds());
    replaceUuidBounds(footer, options.uuidBounds(), lower, upper);
    Map<Integer, Type> types = new HashMap<>();
    lower.keySet().forEach(fieldId -> types.put(fieldId, schema.findType(fieldId)));
    return new Metrics(
        metrics.recordCount(),
        metrics.columnSizes(),
        metrics.valueCounts(),
        metrics.nullValueCounts(),
        metrics.nanValueCounts(),
        lower,
        upper,
        metrics.avgValueSizes(),
        types);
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

  /** Iceberg merges the row groups' unsigned bounds as signed, which can leave values out. */
  private static void replaceUuidBounds(
      ParquetMetadata footer,
      boolean keep,
      Map<Integer, ByteBuffer> lower,
      Map<Integer, ByteBuffer> upper) {
    var columns = footer.getFileMetaData().getSchema().getColumns();
    for (int column = 0; column < columns.size(); column++) {
      PrimitiveType type = columns.get(column).getPrimitiveType();
      if (!LogicalTypeAnnotation.uuidType().equals(type.getLogicalTypeAnnotation())) {
        continue;
      }
      int fieldId = type.getId().intValue();
      boolean bounded = lower.remove(fieldId) != null;
      upper.remove(fieldId);
      if (bounded && keep) {
        Statistics<?> merged = Statistics.createStats(type);
        for (BlockMetaData rowGroup : footer.getBlocks()) {
          merged.mergeStatistics(rowGroup.getColumns().get(column).getStatistics());
        }
        lower.put(fieldId, ByteBuffer.wrap(merged.getMinBytes()));
        upper.put(fieldId, ByteBuffer.wrap(merged.getMaxBytes()));
      }
    }
  }
}
