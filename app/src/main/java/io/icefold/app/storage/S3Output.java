package io.icefold.app.storage;

import io.icefold.commit.FileName;
import java.io.IOException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A file that is written here and sent to S3 when closed: in the background, if it is a job's. */
record S3Output(S3Storage storage, String location) implements OutputFile {
  @Override
  public PositionOutputStream create() {
    if (!isOfJob() && storage.exists(location)) {
      throw new AlreadyExistsException("File already exists: %s", location);
    }
    return createOrOverwrite();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return new Stream();
  }

  @Override
  public InputFile toInputFile() {
    return new S3Input(storage, location, S3Input.UNKNOWN_LENGTH);
  }

  /** Such a name is new, and its commit waits for the upload. */
  private boolean isOfJob() {
    return FileName.parse(location) != null;
  }

  private void send(LocalCopy copy) {
    if (isOfJob()) {
      Uploads.SHARED.start(storage, location, copy);
      return;
    }
    boolean keep = false;
    try {
      storage.upload(location, copy);
      keep = LocalCopies.isMetadata(location);
    } finally {
      if (keep) {
        LocalCopies.SHARED.put(location, copy);
      } else {
        copy.discard();
      }
    }
  }

  private final class Stream extends PositionOutputStream {
    private final LocalCopy copy = new LocalCopy();
    private boolean closed;

    @Override
    public long getPos() {
      return copy.getPos();
    }

    @Override
    public void write(int value) throws IOException {
      copy.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      copy.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        send(copy.seal());
      }
    }
  }
}
