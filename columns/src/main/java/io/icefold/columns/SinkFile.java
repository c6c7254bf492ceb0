package io.icefold.columns;

import java.io.Closeable;
import java.io.IOException;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** An Iceberg output file as parquet-java wants it. */
final class SinkFile implements org.apache.parquet.io.OutputFile, Closeable {
  private final OutputFile file;
  private @Nullable Closeable open;
  private long length;

  SinkFile(OutputFile file) {
    this.file = file;
  }

  /** The length of the closed file, known without asking the storage. */
  long length() {
    return length;
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return adapt(file.create());
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return adapt(file.createOrOverwrite());
  }

  private PositionOutputStream adapt(org.apache.iceberg.io.PositionOutputStream stream) {
    open = stream;
    return new DelegatingPositionOutputStream(stream) {
      @Override
      public long getPos() throws IOException {
        return stream.getPos();
      }

      @Override
      public void close() throws IOException {
        length = stream.getPos();
        SinkFile.this.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    Closeable stream = open;
    open = null;
    if (stream != null) {
      stream.close();
    }
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public String getPath() {
    return file.location();
  }
}
