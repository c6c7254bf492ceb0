package io.icefold.writer;

import io.icefold.columns.ColumnBatch;
import io.icefold.columns.Keys;
import io.icefold.columns.RowBuffer;
import io.icefold.deletes.DeleteCaches;
import io.icefold.deletes.KeyFields;
import io.icefold.deletes.RowLookup;
import io.icefold.deletes.SnapshotFiles;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Fills the gaps in a batch's last changes: from the key's earlier changes, else from the table.
 */
final class ValueRepair {
  /** Some placeholders stand for values that exist nowhere. */
  static final class MissingValuesException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The column of each record. */
    final transient Map<ChangeBuffer.Origin, String> columns;

    MissingValuesException(Map<ChangeBuffer.Origin, String> columns) {
      this.columns = columns;
    }
  }

  /** Placeholders are small, and the values behind these ones do not fit in memory together. */
  static final class TooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int rowsThatFit;

    TooLargeException(int rowsThatFit) {
      this.rowsThatFit = rowsThatFit;
    }
  }

  private static final int IN_TABLE = -1;
  private static final int NOWHERE = -2;

  private final ChangeBuffer changes;
  private final RowBuffer rows;
  private final List<NestedField> columns;
  private final LastChanges groups;
  private final int[] lastRows;
  private final long mostBytes;
  private final Map<ChangeBuffer.Origin, String> missing = new HashMap<>();
  private final int[] storedColumn;
  private int repaired;

  /** Will replace each incomplete one of the last rows with a completed copy. */
  ValueRepair(ChangeBuffer changes, LastChanges groups, int[] lastRows, long spareBytes) {
    this.changes = changes;
    this.rows = changes.rows();
    this.columns = rows.schema().columns();
    this.groups = groups;
    this.lastRows = lastRows;
    this.mostBytes = rows.bytes() + spareBytes;
    this.storedColumn = new int[columns.size()];
  }

  void run(DeleteCaches caches, SnapshotFiles snapshot, KeyFields key) {
    BitSet wanted = new BitSet();
    IntStream.Builder lookups = IntStream.builder();
    for (int group = 0; group < lastRows.length; group++) {
      if (changes.isIncomplete(lastRows[group])) {
        if (addStoredColumns(group, wanted)) {
          lookups.add(group);
        } else {
          complete(group, null, 0);
        }
      }
    }
    int[] sought = lookups.build().toArray();
    if (sought.length > 0) {
      int[] projected = wanted.stream().toArray();
      for (int i = 0; i < projected.length; i++) {
        storedColumn[projected[i]] = i;
      }
      Schema projection = new Schema(wanted.stream().mapToObj(columns::get).toList());
      Keys keys =
          groups
              .keys()
              .select(
                  Arrays.stream(sought).map(group -> lastRows[group]).toArray(), 0, sought.length);
      RowLookup.fetch(
          caches,
          snapshot,
          key,
          keys,
          projection,
          (found, batch, row) -> complete(sought[found], batch, row));
      Arrays.stream(sought).forEach(group -> complete(group, null, 0));
    }
    if (!missing.isEmpty()) {
      throw new MissingValuesException(missing);
    }
  }

  private boolean addStoredColumns(int group, BitSet wanted) {
    boolean any = false;
    for (int column = 0; column < columns.size(); column++) {
      if (source(group, column) == IN_TABLE) {
        wanted.set(column);
        any = true;
      }
    }
    return any;
  }

  /** The key's latest row that has the column. */
  private int source(int group, int column) {
    for (int i = groups.ends()[group] - 1; i >= groups.start(group); i--) {
      int row = groups.order()[i];
      if (changes.isDelete(row)) {
        return NOWHERE;
      }
      if (rows.gap(row, column) == null) {
        return row;
      }
    }
    return IN_TABLE;
  }

  private void complete(int group, @Nullable ColumnBatch stored, int storedRow) {
    if (!changes.isIncomplete(lastRows[group])) {
      return;
    }
    if (rows.bytes() > mostBytes && repaired > 0) {
      throw new TooLargeException(repaired);
    }
    rows.begin();
    for (int column = 0; column < columns.size(); column++) {
      int source = source(group, column);
      if (source >= 0) {
        rows.copy(column, rows, source, column);
      } else if (source == IN_TABLE && stored != null) {
        rows.copy(column, stored.vector(storedColumn[column]), storedRow);
      } else {
        noteIfRequired(group, column);
      }
    }
    lastRows[group] = rows.end();
    repaired++;
  }

  /** An absent field with no earlier value is null, but a placeholder stands for something. */
  private void noteIfRequired(int group, int column) {
    for (int i = groups.ends()[group] - 1;
        i >= groups.start(group) && !changes.isDelete(groups.order()[i]);
        i--) {
      int row = groups.order()[i];
      if (rows.gap(row, column) == RowBuffer.Gap.UNCHANGED) {
        missing.putIfAbsent(changes.origin(row), columns.get(column).name());
      }
    }
  }
}
