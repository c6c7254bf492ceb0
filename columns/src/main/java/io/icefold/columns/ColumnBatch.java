package io.icefold.columns;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * About a thousand rows, a vector for each top-level field. Meant to be reused; grows as needed.
 */
public final class ColumnBatch {
  /** Rows at which a batch counts as full: few enough to stay in the processor's cache. */
  public static final int FULL_ROWS = 1024;

  /** Bytes at which a batch of large rows counts as full. */
  public static final int FULL_BYTES = 2 << 20;

  private final Schema schema;
  private final ColumnVector[] vectors;
  private int size;

  /** Whole rows from a {@link RowBuffer}, into which the vectors may point. */
  final ByteBuilder packedRows = new ByteBuilder();

  public ColumnBatch(Schema schema) {
    this.schema = schema;
    this.vectors = new ColumnVector[schema.columns().size()];
    for (int column = 0; column < vectors.length; column++) {
      vectors[column] = new ColumnVector(schema.columns().get(column).type());
    }
  }

  public Schema schema() {
    return schema;
  }

  public int size() {
    return size;
  }

  /** Declares the number of rows, after the vectors were filled by hand. */
  public void setSize(int size) {
    for (ColumnVector vector : vectors) {
      if (vector.size != size) {
        throw new IllegalStateException("A vector has " + vector.size + " rows, not " + size);
      }
    }
    this.size = size;
  }

  /** The size of the rows held, without spare capacity. */
  public long bytes() {
    long bytes = 0;
    for (ColumnVector vector : vectors) {
      bytes += vector.bytes();
    }
    return bytes;
  }

  public void clear() {
    for (ColumnVector vector : vectors) {
      vector.clear();
    }
    packedRows.clear();
    size = 0;
  }

  public ColumnVector vector(int column) {
    return vectors[column];
  }

  /** The vector of a column, or a copy of the values of a field inside structs. */
  public ColumnVector field(int fieldId) {
    List<NestedField> columns = schema.columns();
    for (int column = 0; column < vectors.length; column++) {
      if (columns.get(column).fieldId() == fieldId) {
        return vectors[column];
      }
    }
    for (int column = 0; column < vectors.length; column++) {
      ColumnVector found = within(vectors[column], fieldId);
      if (found != null) {
        return found;
      }
    }
    throw new IllegalArgumentException("The batch has no field with id " + fieldId);
  }

  private @Nullable ColumnVector within(ColumnVector parent, int fieldId) {
    if (!(parent.type() instanceof Types.StructType struct)) {
      return null;
    }
    for (int position = 0; position < struct.fields().size(); position++) {
      NestedField field = struct.fields().get(position);
      if (Fields.holds(field, fieldId)) {
        ColumnVector child = new ColumnVector(field.type());
        for (int row = 0; row < size; row++) {
          child.add(
              parent.get(row) instanceof StructLike value
                  ? value.get(position, Object.class)
                  : null);
        }
        return field.fieldId() == fieldId ? child : within(child, fieldId);
      }
    }
    return null;
  }

  /** Appends rows of a batch whose first columns are this batch's. */
  public void addRange(ColumnBatch from, int start, int count) {
    for (int column = 0; column < vectors.length; column++) {
      vectors[column].addRange(from.vectors[column], start, count);
    }
    size += count;
  }

  /**
   * Appends row {@code row[i]} of {@code sources[source[i]]} for each {@code i} below {@code
   * count}. The sources' first columns are this batch's; a source that is not picked may be null.
   */
  public void addPicked(@Nullable ColumnBatch[] sources, int[] source, int[] row, int count) {
    ColumnVector[] from = new ColumnVector[sources.length];
    for (int column = 0; column < vectors.length; column++) {
      for (int i = 0; i < sources.length; i++) {
        ColumnBatch batch = sources[i];
        if (batch != null) {
          from[i] = batch.vectors[column];
        }
      }
      vectors[column].addPicked(from, source, row, count);
    }
    size += count;
  }
}
