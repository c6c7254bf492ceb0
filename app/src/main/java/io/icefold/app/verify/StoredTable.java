package io.icefold.app.verify;

import io.icefold.app.verify.Findings.Problem;
import io.icefold.deletes.LiveRows;
import io.icefold.schemas.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The Iceberg table's side of a verification. */
record StoredTable(Table table) {

  /** The identifier fields; for an append table, the record's place in Kafka; else nothing. */
  List<NestedField> key() {
    Schema schema = table.schema();
    if (!schema.identifierFieldIds().isEmpty()) {
      return schema.identifierFieldIds().stream().sorted().map(schema::findField).toList();
    }
    NestedField partition = schema.findField(TableSchema.KAFKA_PARTITION);
    NestedField offset = schema.findField(TableSchema.KAFKA_OFFSET);
    return partition == null || offset == null ? List.of() : List.of(partition, offset);
  }

  /** Checks every file that a reader of the current snapshot opens. Returns the stored rows. */
  long checkFiles(Findings findings) {
    Set<String> deleteFiles = new HashSet<>();
    long files = 0;
    long rows = 0;
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        check(task.file(), findings);
        files++;
        rows += task.file().recordCount();
        for (DeleteFile deletes : task.deletes()) {
          if (deleteFiles.add(deletes.location())) {
            check(deletes, findings);
          }
        }
      }
    } catch (NotFoundException e) {
      findings.add(Problem.FILE, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    findings.note("Files checked: " + (files + deleteFiles.size()));
    return rows;
  }

  void scan(Layout layout, Consumer<@Nullable Object[]> consumer) {
    Schema projection = layout.projection();
    int stored = projection.columns().size();
    LiveRows.scan(
        table,
        projection,
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            @Nullable Object[] values = new Object[layout.columns().size()];
            for (int i = 0; i < stored; i++) {
              values[i] = layout.columns().get(i).adopt(batch.vector(i).get(row));
            }
            consumer.accept(values);
          }
          return true;
        });
  }

  private void check(ContentFile<?> file, Findings findings) {
    InputFile input = table.io().newInputFile(file.location());
    if (!input.exists()) {
      findings.add(Problem.FILE, file.location() + " is missing");
    } else if (input.getLength() != file.fileSizeInBytes()) {
      findings.add(
          Problem.FILE,
          file.location() + " has " + input.getLength() + " bytes, not " + file.fileSizeInBytes());
    }
  }
}
