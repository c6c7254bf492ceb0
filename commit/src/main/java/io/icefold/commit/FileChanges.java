package io.icefold.commit;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The files that one snapshot adds and removes. */
public record FileChanges(
    List<DataFile> addedData,
    List<DataFile> removedData,
    List<DeleteFile> addedDeletes,
    List<DeleteFile> removedDeletes) {

  /** Empty lists, to be filled. */
  public static FileChanges none() {
    return new FileChanges(
        new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  public Stream<ContentFile<?>> added() {
    return Stream.concat(addedData.stream(), addedDeletes.stream());
  }

  public int addedCount() {
    return addedData.size() + addedDeletes.size();
  }

  public int removedCount() {
    return removedData.size() + removedDeletes.size();
  }

  public long addedBytes() {
    return added().mapToLong(ContentFile::fileSizeInBytes).sum();
  }
}
