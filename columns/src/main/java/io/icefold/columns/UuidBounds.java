package io.icefold.columns;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** Iceberg merges the row groups' unsigned UUID bounds as signed, which can leave values out. */
final class UuidBounds {
  private UuidBounds() {}

  /** Returns the metrics with true unsigned UUID bounds, or with none. */
  static Metrics correct(Metrics metrics, Schema schema, ParquetMetadata footer, boolean keep) {
    if (metrics.lowerBounds() == null) {
      return metrics;
    }
    Map<Integer, ByteBuffer> lower = new HashMap<>(metrics.lowerBounds());
    Map<Integer, ByteBuffer> upper = new HashMap<>(metrics.upperBounds());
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
}
