package io.icefold.compaction;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.ColumnVector;
import io.icefold.columns.RowSelection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a rewrite does to the columns. Each keeps its values, by field id, unless it has a feed.
 *
 * @param feeds by the field id of a top-level column of the rewritten table
 */
public record Reshape(Map<Integer, Feed> feeds) {
  static final Reshape NONE = new Reshape(Map.of());

  /** Computes a column's internal value. */
  @FunctionalInterface
  public interface Conversion {
    @Nullable Object apply(@Nullable Object source);
  }

  /** A column's values, made from those of a stored column or, with none, from null. */
  public record Feed(@Nullable NestedField source, Conversion conversion) {}

  /** The live rows of a file as the columns of {@code wanted}, whose last is the row position. */
  RowSource open(Table table, DataFile file, Schema wanted, RoaringBitmap dead) {
    RowSelection live = RowSelection.except(dead);
    if (feeds.isEmpty()) {
      return RowSource.of(BatchReader.open(table, file, wanted, live));
    }
    Map<Integer, NestedField> needed = new LinkedHashMap<>();
    for (NestedField column : wanted.columns()) {
      Feed feed = feeds.get(column.fieldId());
      NestedField source = feed == null ? column : feed.source();
      if (source != null) {
        needed.putIfAbsent(
            source.fieldId(), NestedField.from(source).withName("c" + source.fieldId()).build());
      }
    }
    return converted(
        RowSource.of(BatchReader.open(table, file, new Schema(List.copyOf(needed.values())), live)),
        wanted);
  }

  private RowSource converted(RowSource source, Schema wanted) {
    ColumnBatch out = new ColumnBatch(wanted);
    return new RowSource() {
      @Override
      public @Nullable ColumnBatch next() {
        ColumnBatch in = source.next();
        if (in == null) {
          return null;
        }
        out.clear();
        for (int column = 0; column < wanted.columns().size(); column++) {
          NestedField field = wanted.columns().get(column);
          Feed feed = feeds.getOrDefault(field.fieldId(), new Feed(field, value -> value));
          ColumnVector values = feed.source() == null ? null : in.field(feed.source().fieldId());
          for (int row = 0; row < in.size(); row++) {
            out.vector(column)
                .add(feed.conversion().apply(values == null ? null : values.get(row)));
          }
        }
        out.setSize(in.size());
        return out;
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }
}
