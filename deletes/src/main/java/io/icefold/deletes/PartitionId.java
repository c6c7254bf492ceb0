package io.icefold.deletes;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A partition of one spec, usable as a map key. */
public record PartitionId(int specId, List<@Nullable Object> values) {

  public static PartitionId of(ContentFile<?> file) {
    return of(file.specId(), file.partition());
  }

  public static PartitionId of(int specId, StructLike partition) {
    List<@Nullable Object> values = new ArrayList<>(partition.size());
    for (int i = 0; i < partition.size(); i++) {
      values.add(comparable(partition.get(i, Object.class)));
    }
    return new PartitionId(specId, values);
  }

  /** Files from before a column was widened belong to the same partitions as those after. */
  private static @Nullable Object comparable(@Nullable Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
