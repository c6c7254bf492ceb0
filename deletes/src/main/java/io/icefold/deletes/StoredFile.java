package io.icefold.deletes;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * A data file with the position deletes that are its alone.
 *
 * @param positionDeletes a deletion vector, or delete files that name no other data file
 */
public record StoredFile(DataFile data, PartitionId partition, List<DeleteFile> positionDeletes) {

  public String location() {
    return data.location();
  }

  public long sequenceNumber() {
    return data.dataSequenceNumber();
  }

  /** Known from metadata alone; deletes that are not folded yet do not count. */
  public long deadRows() {
    long dead = 0;
    for (DeleteFile deletes : positionDeletes) {
      dead += deletes.recordCount();
    }
    return Math.min(dead, data.recordCount());
  }
}
