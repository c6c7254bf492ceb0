package io.icefold.deletes;

import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Where new files come from. */
@FunctionalInterface
public interface NewFiles {
  /** A new file for the partition, whose name ends in the suffix. */
  OutputFile create(PartitionSpec spec, @Nullable StructLike partition, String suffix);
}
