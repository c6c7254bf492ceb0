package io.icefold.app.storage;

import io.icefold.columns.LocalFileIO;
import io.icefold.commit.BackgroundUploads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/**
 * The {@code FileIO} of icefold's catalogs: S3 for {@code s3://} locations, else local disk. It is
 * cheap, since catalogs make one for each table, and loads no AWS class until S3 is first used.
 */
@SuppressWarnings("serial") // Nothing here sends a FileIO to another process.
public final class StorageIO
    implements DelegateFileIO, SupportsStorageCredentials, BackgroundUploads {
  private static final Set<String> REPLACES =
      Set.of(
          "org.apache.iceberg.aws.s3.S3FileIO",
          "org.apache.iceberg.hadoop.HadoopFileIO",
          "org.apache.iceberg.io.ResolvingFileIO");

  private final LocalFileIO disk = new LocalFileIO();
  private final Access access = new Access();
  private final S3Storage s3 = new S3Storage(access);

  /** The class to use for an {@code io-impl}: this one, unless that is for other storage. */
  public static String inPlaceOf(@Nullable String ioImpl) {
    return ioImpl == null || REPLACES.contains(ioImpl) ? StorageIO.class.getName() : ioImpl;
  }

  @Override
  public void initialize(Map<String, String> properties) {
    disk.initialize(properties);
    access.grant(properties, credentials());
  }

  @Override
  public Map<String, String> properties() {
    return disk.properties();
  }

  @Override
  public void setCredentials(List<StorageCredential> credentials) {
    access.grant(properties(), credentials);
  }

  @Override
  public List<StorageCredential> credentials() {
    return access.credentials();
  }

  /** Names where new credentials come from: the same table's {@code FileIO}, loaded again. */
  public void renewFrom(Supplier<StorageIO> reloaded) {
    access.renewFrom(() -> reloaded.get().access);
  }

  @Override
  public InputFile newInputFile(String location) {
    return newInputFile(location, S3Input.UNKNOWN_LENGTH);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return isS3(location) ? new S3Input(s3, location, length) : disk.newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return isS3(location) ? new S3Output(s3, location) : disk.newOutputFile(location);
  }

  @Override
  public void awaitUploads(Collection<String> locations) {
    locations.stream().filter(StorageIO::isS3).forEach(location -> Uploads.SHARED.await(location));
  }

  @Override
  public void deleteFile(String location) {
    // Glue's client deletes its new metadata file after a server error that it did not retry,
    // though the commit may have landed. If it did not, orphan removal takes the file.
    if (!location.endsWith(S3Storage.METADATA_SUFFIX)) {
      deleteFiles(List.of(location));
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    List<String> remote = new ArrayList<>();
    for (String location : locations) {
      if (isS3(location)) {
        Uploads.SHARED.abandon(location);
        LocalCopies.SHARED.remove(location);
        remote.add(location);
      } else {
        disk.deleteFile(location);
      }
    }
    if (!remote.isEmpty()) {
      s3.delete(remote);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return isS3(prefix) ? s3.list(prefix) : disk.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    deleteFiles(
        CloseableIterable.transform(
            CloseableIterable.withNoopClose(listPrefix(prefix)), FileInfo::location));
  }

  private static boolean isS3(String location) {
    return location.startsWith("s3://")
        || location.startsWith("s3a://")
        || location.startsWith("s3n://");
  }
}
