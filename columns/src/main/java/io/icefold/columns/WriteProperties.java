package io.icefold.columns;

import io.icefold.common.IcefoldException;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.TableProperties;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A table's {@code write.parquet.*} properties. Delete files try {@code write.delete.*} first. */
record WriteProperties(Map<String, String> properties, boolean forDeletes) {
  /** Far below Iceberg's default, since every open writer and reader holds a row group. */
  private static final long ROW_GROUP_BYTES = 16 << 20;

  ParquetSink.Options options(
      ParquetSink.Effort effort, MetricsConfig metrics, Map<Integer, BloomFilterSettings> filters) {
    return new ParquetSink.Options(
        codec(),
        number(
            TableProperties.PARQUET_COMPRESSION_LEVEL,
            Integer::valueOf,
            effort == ParquetSink.Effort.FAST ? 1 : 3),
        number(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Long::valueOf, ROW_GROUP_BYTES),
        number(
            TableProperties.PARQUET_PAGE_SIZE_BYTES,
            Integer::valueOf,
            TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT),
        number(
            TableProperties.PARQUET_PAGE_ROW_LIMIT,
            Integer::valueOf,
            TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT),
        number(
            TableProperties.PARQUET_DICT_SIZE_BYTES,
            Integer::valueOf,
            TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT),
        effort,
        metrics,
        !forDeletes,
        filters);
  }

  <T> T number(String property, Function<String, T> parser, T fallback) {
    String key = key(property);
    String text = properties.get(key);
    try {
      return text == null ? fallback : parser.apply(text.strip());
    } catch (NumberFormatException e) {
      throw new IcefoldException(
          "Table property %s is '%s'. Set it to a plain number, or remove it.".formatted(key, text),
          e);
    }
  }

  private CompressionCodecName codec() {
    String key = key(TableProperties.PARQUET_COMPRESSION);
    String name = properties.getOrDefault(key, "zstd");
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "zstd" -> CompressionCodecName.ZSTD;
      case "gzip" -> CompressionCodecName.GZIP;
      case "snappy" -> CompressionCodecName.SNAPPY;
      // Parquet has withdrawn its first LZ4 framing, on which readers never agreed.
      case "lz4", "lz4_raw" -> CompressionCodecName.LZ4_RAW;
      case "uncompressed", "none" -> CompressionCodecName.UNCOMPRESSED;
      default ->
          throw new IcefoldException(
              "Table property %s is '%s', which icefold cannot write. Set it to zstd, gzip, snappy, lz4 or uncompressed."
                  .formatted(key, name));
    };
  }

  private String key(String property) {
    String deleteKey = "write.delete." + property.substring("write.".length());
    return forDeletes && properties.containsKey(deleteKey) ? deleteKey : property;
  }
}
