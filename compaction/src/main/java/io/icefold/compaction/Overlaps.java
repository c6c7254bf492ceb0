package io.icefold.compaction;

import io.icefold.deletes.StoredFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Finds, from column bounds, the files of a partition that a filter on the sort order cannot tell
 * apart.
 */
final class Overlaps {
  private record Range(StoredFile file, Object lower, Object upper) {}

  private Overlaps() {}

  /** The locations of the files that overlap a file of another run, or that are not sorted. */
  static Set<String> among(Table table, List<StoredFile> files) {
    SortOrder order = FileLayout.order(table);
    Set<String> overlapping = new HashSet<>();
    if (order.isUnsorted() || !order.fields().get(0).transform().preservesOrder()) {
      return overlapping;
    }
    int id = order.fields().get(0).sourceId();
    Type.PrimitiveType type = table.schema().findType(id).asPrimitiveType();
    // UUID bounds are in byte order, which Iceberg's comparator for UUIDs does not follow.
    Type.PrimitiveType boundType =
        type.typeId() == Type.TypeID.UUID ? Types.BinaryType.get() : type;
    Comparator<Object> comparator = Comparators.forType(boundType);
    List<Range> ranges = new ArrayList<>();
    for (StoredFile file : files) {
      Object lower = bound(boundType, file.data().lowerBounds(), id);
      Object upper = bound(boundType, file.data().upperBounds(), id);
      if (lower != null && upper != null) {
        ranges.add(new Range(file, lower, upper));
      }
    }
    ranges.sort(Comparator.comparing(Range::lower, comparator));
    Range widest = null;
    for (Range range : ranges) {
      if (widest != null
          && comparator.compare(widest.upper(), range.lower()) > 0
          && !FileLayout.run(widest.file().data()).equals(FileLayout.run(range.file().data()))) {
        overlapping.add(widest.file().location());
        overlapping.add(range.file().location());
      }
      if (widest == null || comparator.compare(range.upper(), widest.upper()) > 0) {
        widest = range;
      }
    }
    // A run goes whole: its files lie between one another's neighbours.
    Set<String> runs =
        files.stream()
            .filter(file -> overlapping.contains(file.location()))
            .map(file -> FileLayout.run(file.data()))
            .collect(Collectors.toSet());
    files.stream()
        .filter(file -> runs.contains(FileLayout.run(file.data())))
        .forEach(file -> overlapping.add(file.location()));
    return overlapping;
  }

  private static @Nullable Object bound(
      Type type, @Nullable Map<Integer, ByteBuffer> bounds, int id) {
    return bounds == null ? null : Conversions.fromByteBuffer(type, bounds.get(id));
  }
}
