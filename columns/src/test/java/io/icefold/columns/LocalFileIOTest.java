package io.icefold.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.OutputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalFileIOTest {
  private final LocalFileIO io = new LocalFileIO();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "file:", "file://", "file://localhost", "FILE:"})
  void takesEverySpellingAndKeepsIt(String scheme) throws IOException {
    String table = scheme + folder + "/my table";
    String location = table + "/city=a%2Fb/rows";

    try (var out = io.newOutputFile(location).create()) {
      out.write(new byte[] {1, 2, 3});
      assertThat(out.getPos()).isEqualTo(3);
    }

    assertThat(folder.resolve("my table/city=a%2Fb/rows")).hasBinaryContent(new byte[] {1, 2, 3});
    assertThat(io.newInputFile(location).location()).isEqualTo(location);
    assertThat(io.newInputFile(location).getLength()).isEqualTo(3);
    assertThat(io.listPrefix(table)).extracting(FileInfo::location).containsExactly(location);
    io.deletePrefix(table + "/");
    assertThat(io.newInputFile(location).exists()).isFalse();
  }

  @Test
  void overwritesOnlyWhenAsked() throws IOException {
    Path file = Files.writeString(folder.resolve("file"), "old");
    OutputFile output = io.newOutputFile(file.toString());

    assertThatThrownBy(output::create).isInstanceOf(AlreadyExistsException.class);
    assertThat(file).hasContent("old");
    output.createOrOverwrite().close();
    assertThat(file).isEmptyFile();
  }

  @Test
  void treatsMissingFilesAsIcebergExpects() {
    String missing = folder + "/missing";

    io.deleteFile(missing);

    assertThat(io.listPrefix(missing)).isEmpty();
    assertThatThrownBy(io.newInputFile(missing)::newStream).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(io.newInputFile(missing)::getLength).isInstanceOf(NotFoundException.class);
  }

  @Test
  void refusesOtherStorage() {
    assertThatThrownBy(() -> io.newOutputFile("s3://bucket/key"))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll("s3://", "io-impl");
  }
}
