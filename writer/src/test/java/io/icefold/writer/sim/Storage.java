package io.icefold.writer.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** An object store in memory. A file appears when it is closed. */
final class Storage {
  private final InstantSource clock;
  private final Map<String, byte[]> contents = new ConcurrentSkipListMap<>();
  private final Map<String, Long> modified = new ConcurrentHashMap<>();

  private int open;
  private int mostOpen;

  /** Is told before a file goes. */
  Consumer<String> onDelete = location -> {};

  Storage(InstantSource clock) {
    this.clock = clock;
  }

  Set<String> locations() {
    return contents.keySet();
  }

  long bytes(String location) {
    return read(location).length;
  }

  /** The files that have this text among their bytes. */
  List<String> holding(String text) {
    return locations().stream()
        .filter(location -> new String(read(location), StandardCharsets.ISO_8859_1).contains(text))
        .toList();
  }

  int mostOpenForWriting() {
    return mostOpen;
  }

  void put(String location, byte[] bytes, long modifiedMillis) {
    modified.put(location, modifiedMillis);
    contents.put(location, bytes);
  }

  private byte[] read(String location) {
    byte[] bytes = contents.get(location);
    if (bytes == null) {
      throw new NotFoundException("No file %s", location);
    }
    return bytes;
  }

  FileIO over(Link link) {
    return new Client(link);
  }

  private final class Client implements DelegateFileIO {
    private static final long serialVersionUID = 1;

    private final transient Link link;

    Client(Link link) {
      this.link = link;
    }

    @Override
    public Map<String, String> properties() {
      return Map.of();
    }

    @Override
    public InputFile newInputFile(String location) {
      return new Entry(link, location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return new Entry(link, location);
    }

    @Override
    public void deleteFile(String location) {
      deleteFiles(List.of(location));
    }

    @Override
    public void deleteFiles(Iterable<String> locations) {
      link.call(Link.Call.DELETE, "");
      for (String location : locations) {
        onDelete.accept(location);
        contents.remove(location);
      }
    }

    @Override
    public List<FileInfo> listPrefix(String prefix) {
      link.call(Link.Call.LIST, prefix);
      return contents.keySet().stream()
          .filter(location -> location.startsWith(prefix))
          .map(location -> new FileInfo(location, bytes(location), modified.get(location)))
          .toList();
    }

    @Override
    public void deletePrefix(String prefix) {
      deleteFiles(listPrefix(prefix).stream().map(FileInfo::location).toList());
    }
  }

  private final class Entry implements InputFile, OutputFile {
    private final Link link;
    private final String location;

    Entry(Link link, String location) {
      this.link = link;
      this.location = location;
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public long getLength() {
      return bytes(location);
    }

    @Override
    public boolean exists() {
      return contents.containsKey(location);
    }

    @Override
    public SeekableInputStream newStream() {
      link.call(Link.Call.READ, location);
      return new InMemoryInputFile(location, read(location)).newStream();
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      assertThat(exists()).as("%s is written twice", location).isFalse();
      mostOpen = Math.max(mostOpen, ++open);
      return new PositionOutputStream() {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private boolean closed;

        @Override
        public long getPos() {
          return bytes.size();
        }

        @Override
        public void write(int value) {
          bytes.write(value);
        }

        @Override
        public void write(byte[] values, int offset, int length) {
          bytes.write(values, offset, length);
        }

        @Override
        public void close() {
          if (!closed) {
            closed = true;
            open--;
            link.call(Link.Call.WRITE, location);
            put(location, bytes.toByteArray(), clock.millis());
          }
        }
      };
    }
  }
}
