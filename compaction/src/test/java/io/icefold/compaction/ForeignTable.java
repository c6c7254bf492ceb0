package io.icefold.compaction;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.PartitioningDVWriter;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** A table that only Iceberg's own writers have written, and that its generic reader reads. */
final class ForeignTable {
  private static final Schema SCHEMA =
      new Schema(
          NestedField.required(1, "id", Types.IntegerType.get()),
          NestedField.optional(2, "region", Types.StringType.get()),
          NestedField.required(3, "email", Types.StringType.get()),
          NestedField.optional(4, "price", Types.DecimalType.of(9, 2)),
          NestedField.optional(
              5,
              "address",
              Types.StructType.of(
                  NestedField.optional(8, "city", Types.StringType.get()),
                  NestedField.optional(9, "zip", Types.IntegerType.get()))),
          NestedField.optional(6, "tags", Types.ListType.ofOptional(10, Types.StringType.get())),
          NestedField.optional(
              7,
              "counts",
              Types.MapType.ofOptional(11, 12, Types.StringType.get(), Types.LongType.get())));

  final Table table;
  FileFormat format = FileFormat.PARQUET;

  ForeignTable(int formatVersion) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("memory", Map.of());
    catalog.createNamespace(Namespace.of("db"));
    table =
        catalog
            .buildTable(TableIdentifier.of("db", "t" + UUID.randomUUID()), SCHEMA)
            .withProperty(TableProperties.FORMAT_VERSION, Integer.toString(formatVersion))
            .create();
  }

  /** The same number always gives the same values, with few distinct ones and many nulls. */
  Record row(int number) {
    return (Record) value(table.schema().asStruct(), number);
  }

  private static Object value(Type type, int number) {
    return switch (type.typeId()) {
      case INTEGER -> number;
      case LONG -> (long) number;
      case STRING -> "s" + number % 3;
      case DECIMAL -> BigDecimal.valueOf(number, 2);
      case LIST -> Arrays.asList(null, "a", "b").subList(0, number % 4);
      case MAP -> number % 2 == 0 ? Map.of() : Map.of("k", (long) number);
      default -> {
        Record record = GenericRecord.create(type.asStructType());
        for (NestedField field : type.asStructType().fields()) {
          boolean absent = field.isOptional() && (number + field.fieldId()) % 7 == 0;
          record.setField(field.name(), absent ? null : value(field.type(), number));
        }
        yield record;
      }
    };
  }

  /** Commits the rows with these numbers, in descending order. */
  List<DataFile> append(int from, int to) {
    Map<PartitionKey, List<Record>> partitions = new LinkedHashMap<>();
    for (int number = to - 1; number >= from; number--) {
      PartitionKey partition = new PartitionKey(table.spec(), table.schema());
      partition.partition(row(number));
      partitions.computeIfAbsent(partition, key -> new ArrayList<>()).add(row(number));
    }
    List<DataFile> files = new ArrayList<>();
    partitions.forEach(
        (partition, rows) ->
            files.add(
                write(writers().build().newDataWriter(newFile(), table.spec(), partition), rows)
                    .dataFiles()
                    .get(0)));
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  /** Deletes whatever equals these rows in one column, in the partition of the given file. */
  void deleteEqual(DataFile beside, String column, int... numbers) {
    Schema selected = table.schema().select(column);
    List<Record> rows =
        Arrays.stream(numbers)
            .mapToObj(number -> (Record) value(selected.asStruct(), number))
            .toList();
    var writers =
        writers()
            .equalityFieldIds(new int[] {table.schema().findField(column).fieldId()})
            .equalityDeleteRowSchema(selected)
            .build();
    commit(
        write(
                writers.newEqualityDeleteWriter(
                    newFile(), table.specs().get(beside.specId()), beside.partition()),
                rows)
            .deleteFiles());
  }

  /** Deletes these positions of each file, which share a partition, in one delete file. */
  void deletePositions(List<DataFile> files, long... positions) {
    PartitionSpec spec = table.specs().get(files.get(0).specId());
    List<PositionDelete<Record>> deletes =
        files.stream()
            .map(DataFile::location)
            .sorted()
            .flatMap(
                location ->
                    Arrays.stream(positions)
                        .mapToObj(
                            position -> PositionDelete.<Record>create().set(location, position)))
            .toList();
    if (TableUtil.formatVersion(table) >= 3) {
      var vectors =
          new PartitioningDVWriter<Record>(
              OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
              location -> null);
      try (vectors) {
        deletes.forEach(delete -> vectors.write(delete, spec, files.get(0).partition()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      commit(vectors.result().deleteFiles());
    } else {
      commit(
          write(
                  writers()
                      .build()
                      .newPositionDeleteWriter(newFile(), spec, files.get(0).partition()),
                  deletes)
              .deleteFiles());
    }
  }

  private void commit(List<DeleteFile> deletes) {
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    deletes.forEach(delta::addDeletes);
    delta.commit();
  }

  private GenericFileWriterFactory.Builder writers() {
    return new GenericFileWriterFactory.Builder(table)
        .dataFileFormat(format)
        .deleteFileFormat(format);
  }

  private EncryptedOutputFile newFile() {
    return EncryptedFiles.plainAsEncryptedOutput(
        table
            .io()
            .newOutputFile(
                table
                    .locationProvider()
                    .newDataLocation(format.addExtension(UUID.randomUUID().toString()))));
  }

  private static <T, R> R write(FileWriter<T, R> writer, List<T> rows) {
    try (writer) {
      writer.write(rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.result();
  }

  /** Each row as text, in the files' order. */
  List<String> read(Schema columns) {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).project(columns).build()) {
      records.forEach(
          record ->
              rows.add(
                  columns.columns().stream()
                      .map(column -> String.valueOf(record.getField(column.name())))
                      .collect(Collectors.joining("|"))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  /** Every column, with the row lineage where the format has it. */
  List<String> read() {
    return read(
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema());
  }

  List<String> read(String column) {
    return read(table.schema().select(column));
  }
}
