package io.icefold.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.bench.rig.ConfigText;
import io.icefold.bench.rig.Lake;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DebtTest {
  private final InMemoryCatalog catalog = new InMemoryCatalog();
  private Table table;
  private int files;

  @BeforeEach
  void createTableOfOneHundredRows() {
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of(ConfigText.NAMESPACE));
    table =
        catalog.createTable(
            Lake.id("t"), new Schema(NestedField.required(1, "id", Types.LongType.get())));
    append(100);
  }

  @Test
  void aFifthUnfoldedCommitBreaksTheBoundOfOneWriter() throws IOException {
    for (int commit = 0; commit < 5; commit++) {
      table.newRowDelta().addDeletes(deletes(1).ofEqualityDeletes(1).build()).commit();
    }

    List<Debt> history = Debt.history(table, 1);
    assertThat(history)
        .extracting(debt -> debt.isInsideBound(1))
        .containsExactly(false, true, true, true, true, true);
    assertThat(Debt.worst(history).isInsideBound(2)).isTrue();
  }

  @Test
  void deadRowsCountOnceTheirCommitIsNotAmongTheLastFour() throws IOException {
    table.newRowDelta().addDeletes(deletes(52).ofPositionDeletes().build()).commit();
    for (int commit = 0; commit < 4; commit++) {
      append(1);
    }

    List<Debt> history = Debt.history(table, 1);
    assertThat(history.subList(0, 2)).containsExactly(new Debt(0, 0.5, 5), new Debt(0, 0, 4));
    assertThat(history.get(0).isInsideBound(1)).isFalse();
  }

  private void append(int rows) {
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath(files++ + ".parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(rows)
                .build())
        .commit();
  }

  private FileMetadata.Builder deletes(int rows) {
    return FileMetadata.deleteFileBuilder(table.spec())
        .withPath(files++ + ".parquet")
        .withFileSizeInBytes(1)
        .withRecordCount(rows);
  }
}
