package io.icefold.columns;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Table files on local disk, without Hadoop. A closed file survives a power cut, because a catalog
 * commit will name it.
 */
public final class LocalFileIO implements SupportsPrefixOperations {
  /** Set to {@code false} to skip waiting for the disk, in tests. */
  public static final String FSYNC = "local.fsync";

  private static final long serialVersionUID = 1;
  private static final Pattern FILE_SCHEME = Pattern.compile("(?i)^file:(//(localhost)?(?=/))?");
  private static final Pattern OTHER_SCHEME = Pattern.compile("^(\\w[\\w+.-]+)://");

  private Map<String, String> properties = Map.of();

  @Override
  public void initialize(Map<String, String> properties) {
    this.properties = Collections.unmodifiableMap(new HashMap<>(properties));
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public InputFile newInputFile(String location) {
    return newOutputFile(location).toInputFile();
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new LocalFile(
        location, path(location), PropertyUtil.propertyAsBoolean(properties, FSYNC, true));
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + location, e);
    }
  }

  /** Lists the files below a folder, spelling their locations as the prefix is spelled. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    Path root = path(prefix);
    String folder = prefix.endsWith("/") ? prefix : prefix + "/";
    List<FileInfo> files = new ArrayList<>();
    try {
      // The trailing dot enters a root that is itself a link. Links below it are not followed.
      Path start = root.resolve(".");
      Files.walkFileTree(
          start,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              if (attributes.isRegularFile()) {
                long modified = attributes.lastModifiedTime().toMillis();
                files.add(
                    new FileInfo(folder + start.relativize(file), attributes.size(), modified));
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
              if (e instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
              }
              throw e;
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + prefix, e);
    }
    return files;
  }

  @Override
  public void deletePrefix(String prefix) {
    for (FileInfo file : listPrefix(prefix)) {
      deleteFile(file.location());
    }
  }

  /**
   * Percent signs stay as they are, as in Hadoop and PyIceberg: Iceberg escapes partition values in
   * a location, and the folder on disk has the escaped name.
   */
  private static Path path(String location) {
    String path = FILE_SCHEME.matcher(location).replaceFirst("");
    Matcher scheme = OTHER_SCHEME.matcher(path);
    if (scheme.find()) {
      throw new IcefoldException(
          "Cannot open a %s:// location as a local file. Set the catalog's io-impl to a FileIO for that storage."
              .formatted(scheme.group(1)));
    }
    return Path.of(path).toAbsolutePath();
  }
}
