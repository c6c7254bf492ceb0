package io.icefold.app.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class LocalCopiesTest {
  private static final int LARGE = LocalCopy.MOST_ON_HEAP + 1;

  private static LocalCopy copyOf(int length) throws IOException {
    LocalCopy copy = new LocalCopy();
    copy.write(new byte[length]);
    return copy.seal();
  }

  @Test
  void dropsTheLeastRecentlyUsedOfEachKind() throws IOException {
    LocalCopies copies = new LocalCopies(25_000, LARGE * 5L / 2);
    for (int length : List.of(10_000, LARGE)) {
      copies.put("read again " + length, copyOf(length));
      copies.put("unread " + length, copyOf(length));
      copies.get("read again " + length);
      copies.put("new " + length, copyOf(length));
    }

    for (int length : List.of(10_000, LARGE)) {
      assertThat(copies.get("read again " + length)).isNotNull();
      assertThat(copies.get("unread " + length)).isNull();
      assertThat(copies.get("new " + length)).isNotNull();
    }
  }

  @Test
  void aReaderLearnsThatItsCopyHasLeftTheDisk() throws IOException {
    LocalCopy copy = copyOf(LARGE);
    assertThat(copy.read(1, new byte[8], 0, 8)).isTrue();

    new LocalCopies(0, 0).put("too large", copy);

    assertThat(copy.read(1, new byte[8], 0, 8)).isFalse();
  }

  @Test
  void keepsNoMetadataWhoseNameMayComeAgain() {
    String id = UUID.randomUUID().toString();
    assertThat(
            List.of(
                "s3://b/t/00001-" + id + ".gz.metadata.json", "s3://b/t/snap-1-1-" + id + ".avro"))
        .allMatch(LocalCopies::isMetadata);
    assertThat(List.of("s3://b/" + id + "/v1.metadata.json", "s3://b/t/" + id + ".parquet"))
        .noneMatch(LocalCopies::isMetadata);
  }
}
