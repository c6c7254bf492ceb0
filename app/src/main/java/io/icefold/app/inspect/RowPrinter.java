package io.icefold.app.inspect;

import com.fasterxml.jackson.core.JsonGenerator;
import io.icefold.app.console.Grid;
import io.icefold.app.console.Text;
import io.icefold.columns.ColumnBatch;
import io.icefold.deletes.LiveRows;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/** Prints a table's live rows as they are read, and stops when nobody reads them any more. */
public final class RowPrinter {
  /** Aligned columns for people, or one JSON object a line. */
  public enum Format {
    TABLE,
    JSONL
  }

  private final Format format;
  private final PrintWriter out;
  private final long limit;
  private long printed;

  public RowPrinter(Format format, long limit, PrintWriter out) {
    this.format = format;
    this.limit = limit;
    this.out = out;
  }

  public void print(Table table) {
    Schema schema = table.schema();
    Grid grid = new Grid(schema.columns().stream().map(NestedField::name).toList());
    LiveRows.scan(
        table,
        schema,
        batch -> {
          int rows = (int) Math.min(batch.size(), limit - printed);
          if (format == Format.JSONL) {
            printJson(batch, rows);
          } else {
            IntStream.range(0, rows).forEach(row -> grid.add(cells(batch, row)));
            grid.drain().forEach(line -> out.append(line).append('\n'));
          }
          printed += rows;
          return printed < limit && !out.checkError();
        });
    if (format == Format.TABLE) {
      grid.drain().forEach(out::println);
      out.println("(" + Text.count(printed, "row") + ")");
    }
  }

  private static List<String> cells(ColumnBatch batch, int row) {
    return IntStream.range(0, batch.schema().columns().size())
        .mapToObj(batch::vector)
        .map(
            column ->
                column.isNull(row) ? Grid.NULL : JsonValues.text(column.type(), column.get(row)))
        .toList();
  }

  private void printJson(ColumnBatch batch, int rows) {
    List<NestedField> columns = batch.schema().columns();
    try (JsonGenerator json = JsonUtil.factory().createGenerator(out)) {
      json.disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).setRootValueSeparator(null);
      for (int row = 0; row < rows; row++) {
        json.writeStartObject();
        for (int column = 0; column < columns.size(); column++) {
          json.writeFieldName(columns.get(column).name());
          JsonValues.write(columns.get(column).type(), batch.vector(column).get(row), json);
        }
        json.writeEndObject();
        json.writeRaw('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
