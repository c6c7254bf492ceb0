package io.icefold.writer;

import io.icefold.commit.FencedException;
import io.icefold.commit.PartitionProgress;
import io.icefold.commit.Progress;
import io.icefold.commit.TableState;
import io.icefold.schemas.TableSchema;
import java.util.Map;

/**
 * What a writer took the table to be when it started buffering. Together with the offsets, it is
 * the fence: no batch commits on a table of which this is no longer true.
 */
record Basis(long epoch, int schemaId, String history) {
  static Basis of(TableState state, Progress progress) {
    return new Basis(
        progress.epoch(),
        state.metadata().currentSchemaId(),
        state.metadata().property(TableSchema.HISTORY_PROPERTY, ""));
  }

  /**
   * Returns the table's progress.
   *
   * @throws FencedException unless the table is as it was, with these partitions at these offsets
   */
  Progress check(TableState state, Map<Integer, PartitionProgress> expected) {
    Progress progress =
        state.progress().orElseThrow(() -> new FencedException("its progress record is gone"));
    if (!equals(of(state, progress))) {
      throw new FencedException("its schema or its epoch has changed");
    }
    expected.forEach(
        (partition, start) -> {
          if (partition >= progress.partitions().size()
              || progress.partitions().get(partition).offset() != start.offset()) {
            throw new FencedException(
                "it no longer has partition " + partition + " at offset " + start.offset());
          }
        });
    return progress;
  }
}
