package io.icefold.columns;

import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A file of {@link LocalFileIO}. It keeps its location as spelled, since tables compare them. */
record LocalFile(String location, Path path, boolean fsync) implements InputFile, OutputFile {
  @Override
  public long getLength() {
    try {
      return Files.size(path);
    } catch (NoSuchFileException e) {
      throw new NotFoundException(e, "File does not exist: %s", location);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + location, e);
    }
  }

  @Override
  public SeekableInputStream newStream() {
    return org.apache.iceberg.Files.localInput(path.toFile()).newStream();
  }

  @Override
  public boolean exists() {
    return Files.exists(path);
  }

  @Override
  public InputFile toInputFile() {
    return this;
  }

  @Override
  public PositionOutputStream create() {
    return open(false);
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return open(true);
  }

  private PositionOutputStream open(boolean overwrite) {
    try {
      createFolder(requireNonNull(path.getParent()));
      if (!overwrite) {
        Files.createFile(path);
      }
      return new Output(new FileOutputStream(path.toFile()));
    } catch (IOException e) {
      if (e instanceof FileAlreadyExistsException && exists()) {
        throw new AlreadyExistsException(e, "File already exists: %s", location);
      }
      throw new UncheckedIOException("Cannot create " + location, e);
    }
  }

  private void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(requireNonNull(folder.getParent()));
      Files.createDirectories(folder);
      syncName(folder);
    }
  }

  /** A name is durable only once the folder that lists it is. Windows cannot open folders. */
  private void syncName(Path named) throws IOException {
    if (fsync && File.separatorChar == '/') {
      try (FileChannel folder = FileChannel.open(requireNonNull(named.getParent()))) {
        folder.force(true);
      }
    }
  }

  private final class Output extends PositionOutputStream {
    private final FileOutputStream file;
    private final OutputStream buffer;
    private long position;
    private boolean closed;

    Output(FileOutputStream file) {
      this.file = file;
      this.buffer = new BufferedOutputStream(file);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      buffer.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      buffer.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void flush() throws IOException {
      buffer.flush();
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      try (file) {
        buffer.flush();
        if (fsync) {
          file.getFD().sync();
        }
      }
      syncName(path);
    }
  }
}
