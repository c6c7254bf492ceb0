package io.icefold.columns;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Drives a reader for each projected column through the selected rows of a Parquet file. */
final class ParquetBatches implements Batches {
  private final ParquetFile file;
  private final Schema projection;
  private final RowSelection selection;
  private final FileContext context;
  private final int[] picks = new int[ColumnBatch.FULL_ROWS];
  private final int[] scratch = new int[ColumnBatch.FULL_ROWS];
  private final List<ColumnReader> readers = new ArrayList<>();
  private final Set<String> storedNames = new HashSet<>();

  private @Nullable Iterator<BlockMetaData> rowGroups;
  private long nextRow;
  private long rowGroupEnd;

  ParquetBatches(ParquetFile file, Schema projection, RowSelection selection, FileContext context) {
    this.file = file;
    this.projection = projection;
    this.selection = selection;
    this.context = context;
  }

  @Override
  public boolean fill(ColumnBatch batch) throws IOException {
    long row = selection.next(nextRow);
    if (row >= rowGroupEnd && !startRowGroupOf(row)) {
      return false;
    }
    int count = (int) Math.min(ColumnBatch.FULL_ROWS, rowGroupEnd - row);
    for (ColumnReader reader : readers) {
      count = Math.min(count, reader.seek(row));
    }
    int picked = selection.pick(row, count, picks);
    count = picks[picked - 1] + 1;
    for (int column = 0; column < readers.size(); column++) {
      readers.get(column).read(row, count, batch.vector(column));
      if (picked < count) {
        batch.vector(column).keep(picks, picked);
      }
    }
    batch.setSize(picked);
    nextRow = row + count;
    return true;
  }

  private boolean startRowGroupOf(long row) throws IOException {
    if (rowGroups == null) {
      ParquetMetadata footer = file.readFooter();
      plan(withIds(footer.getFileMetaData().getSchema()));
      rowGroups = footer.getBlocks().iterator();
    }
    while (rowGroups.hasNext()) {
      BlockMetaData block = rowGroups.next();
      long firstRow = rowGroupEnd;
      rowGroupEnd += block.getRowCount();
      if (row < rowGroupEnd) {
        List<ColumnChunkMetaData> chunks = new ArrayList<>(block.getColumns());
        chunks.removeIf(chunk -> !storedNames.contains(chunk.getPath().toArray()[0]));
        var rowGroup = new ColumnReader.RowGroup(firstRow, block.getRowCount(), file.fetch(chunks));
        readers.forEach(reader -> reader.start(rowGroup));
        return true;
      }
    }
    return false;
  }

  private MessageType withIds(MessageType stored) {
    if (ParquetSchemaUtil.hasIds(stored)) {
      return stored;
    }
    return context.mapping() == null
        ? ParquetSchemaUtil.addFallbackIds(stored)
        : ParquetSchemaUtil.applyNameMapping(stored, context.mapping());
  }

  private void plan(MessageType type) {
    Map<Integer, org.apache.parquet.schema.Type> storedById = new HashMap<>();
    for (var stored : type.getFields()) {
      if (stored.getId() != null) {
        storedById.put(stored.getId().intValue(), stored);
      }
    }
    for (NestedField field : projection.columns()) {
      int id = field.fieldId();
      var stored = storedById.get(id);
      ColumnReader reader = stored == null ? null : storedReader(field, stored);
      ColumnReader orNulls = reader == null ? ColumnReader.constant(null) : reader;
      Object constant = context.constants().get(id);
      if (id == MetadataColumns.ROW_POSITION.fieldId()) {
        readers.add(new ColumnReader.Inherited(orNulls, 0, 1));
      } else if (MetadataColumns.metadataFieldIds().contains(id) && constant instanceof Long base) {
        long step = id == MetadataColumns.ROW_ID.fieldId() ? 1 : 0;
        readers.add(new ColumnReader.Inherited(orNulls, base, step));
      } else if (reader != null) {
        readers.add(reader);
      } else {
        boolean isPartition = context.constants().containsKey(id);
        readers.add(ColumnReader.constant(isPartition ? constant : field.initialDefault()));
      }
    }
  }

  private ColumnReader storedReader(NestedField field, org.apache.parquet.schema.Type stored) {
    storedNames.add(stored.getName());
    MessageType alone = new MessageType("table", stored);
    if (stored.isPrimitive()
        && alone.getColumns().get(0).getMaxRepetitionLevel() == 0
        && FlatColumnReader.canRead(stored.asPrimitiveType(), field.type())) {
      return new FlatColumnReader(alone.getColumns().get(0), field.type(), scratch);
    }
    return new GenericColumnReader(field, alone, context.constants());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
