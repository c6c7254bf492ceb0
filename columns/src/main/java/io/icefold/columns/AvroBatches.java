package io.icefold.columns;

import java.io.IOException;
import java.util.Iterator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.InternalReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/** Reads an Avro data or delete file a row at a time, through Iceberg's reader. */
final class AvroBatches implements Batches {
  private final CloseableIterable<StructLike> file;
  private final RowSelection selection;
  private @Nullable Iterator<StructLike> rows;
  private long position;
  private long wanted;

  AvroBatches(InputFile input, Schema projection, RowSelection selection, FileContext context) {
    this.selection = selection;
    this.wanted = selection.next(0);
    this.file =
        Avro.read(input)
            .project(projection)
            .withNameMapping(context.mapping())
            .createResolvingReader(
                schema -> {
                  InternalReader<StructLike> reader = InternalReader.create(schema);
                  reader.setConstants(context.constants());
                  return reader;
                })
            .build();
  }

  @Override
  public boolean fill(ColumnBatch batch) {
    if (rows == null) {
      rows = file.iterator();
    }
    int count = 0;
    while (count < ColumnBatch.FULL_ROWS
        && batch.bytes() < ColumnBatch.FULL_BYTES
        && rows.hasNext()) {
      StructLike row = rows.next();
      if (position++ == wanted) {
        for (int column = 0; column < batch.schema().columns().size(); column++) {
          batch.vector(column).add(row.get(column, Object.class));
        }
        count++;
        wanted = selection.next(position);
      }
    }
    batch.setSize(count);
    return count > 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
