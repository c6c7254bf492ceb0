package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.commit.SameThreadExecutor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Reads a table with Iceberg's planner, delete filter and generic Parquet reader. Files never
 * change, so each is decoded once.
 */
final class GenericScan {
  private record Decoded(String location, int schemaId) {}

  private final Map<Decoded, Object> decoded = new HashMap<>();

  static List<FileScanTask> plan(Table table) {
    List<FileScanTask> tasks = new ArrayList<>();
    try (CloseableIterable<FileScanTask> planned =
        table.newScan().planWith(SameThreadExecutor.INSTANCE).planFiles()) {
      planned.forEach(tasks::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    tasks.sort(Comparator.comparing(task -> task.file().location()));
    return tasks;
  }

  /** A record's values that are not null, by column. */
  static Map<String, Object> values(Schema schema, Record record) {
    Map<String, Object> values = new TreeMap<>();
    for (NestedField column : schema.columns()) {
      Object value = record.getField(column.name());
      if (value != null) {
        values.put(column.name(), value);
      }
    }
    return values;
  }

  List<Record> live(Table table, FileScanTask task) {
    GenericDeleteFilter filter = filter(table, task);
    List<Record> stored =
        once(
            table, task.file().location(), () -> read(table, task.file(), filter.requiredSchema()));
    return StreamSupport.stream(
            filter.filter(CloseableIterable.withNoopClose(stored)).spliterator(), false)
        .toList();
  }

  long deadByPosition(Table table, FileScanTask task) {
    GenericDeleteFilter filter = filter(table, task);
    return filter.hasPosDeletes() ? filter.deletedRowPositions().cardinality() : 0;
  }

  private GenericDeleteFilter filter(Table table, FileScanTask task) {
    Schema withPosition = TypeUtil.join(table.schema(), new Schema(MetadataColumns.ROW_POSITION));
    return new GenericDeleteFilter(table.io(), task, table.schema(), withPosition) {
      @Override
      protected DeleteLoader newDeleteLoader() {
        return new BaseDeleteLoader(this::loadInputFile, SameThreadExecutor.INSTANCE) {
          @Override
          protected boolean canCache(long size) {
            return true;
          }

          @Override
          protected <V> V getOrLoad(String location, Supplier<V> load, long size) {
            return once(table, location, load);
          }
        };
      }
    };
  }

  @SuppressWarnings("unchecked")
  private <V> V once(Table table, String location, Supplier<V> load) {
    return (V)
        decoded.computeIfAbsent(
            new Decoded(location, table.schema().schemaId()), key -> load.get());
  }

  private static List<Record> read(Table table, DataFile file, Schema schema) {
    List<Record> records = new ArrayList<>();
    try (CloseableIterable<Record> reader =
        Parquet.read(table.io().newInputFile(file))
            .project(schema)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
            .build()) {
      reader.forEach(records::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(records).as("rows of %s", file.location()).hasSize((int) file.recordCount());
    return records;
  }
}
