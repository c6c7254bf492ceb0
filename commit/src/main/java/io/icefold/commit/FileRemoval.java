package io.icefold.commit;

import java.util.Collection;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;

/** Deletes files, in batches where the storage can. */
public final class FileRemoval {
  private FileRemoval() {}

  public static void delete(FileIO io, Collection<String> locations) {
    if (locations.isEmpty()) {
      return;
    }
    if (io instanceof SupportsBulkOperations bulk) {
      bulk.deleteFiles(locations);
    } else {
      locations.forEach(io::deleteFile);
    }
  }
}
