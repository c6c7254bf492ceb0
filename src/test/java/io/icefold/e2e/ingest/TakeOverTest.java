package io.icefold.e2e.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.compaction.TableStats;
import io.icefold.e2e.Kafka;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Tables as Flink and Kafka Connect leave them, each with a column that the source lacks. */
class TakeOverTest extends NotesTest {
  private static final List<NestedField> COLUMNS =
      List.of(
          NestedField.required(1, "id", Types.IntegerType.get()),
          NestedField.optional(2, "body", Types.StringType.get()),
          NestedField.required(3, "loaded_by", Types.StringType.get()));

  @Test
  void anUpsertTableGoesOnFromItsWritersGroup() throws IOException {
    String group = Kafka.unique("flink");
    Notes notes =
        notes(1, "start-from: 'group:" + group + "'").put(1, "a").put(2, "b").put(1, "c").publish();
    Table table = create(new Schema(COLUMNS, Set.of(1)));
    table.newAppend().appendFile(data(table, Map.of(1, "a", 2, "b"))).commit();
    table
        .newRowDelta()
        .addRows(data(table, Map.of(1, "c")))
        .addDeletes(deleteOf(table, 1))
        .commit();
    Kafka.get(
        Kafka.admin()
            .alterConsumerGroupOffsets(
                group, Map.of(new TopicPartition(notes.topic, 0), new OffsetAndMetadata(3)))
            .all());
    notes.delete(2).put(3, "d").publish();

    icefold.catchUp();

    assertThat(icefold.rows(Notes.TABLE))
        .extracting(row -> row.get("id") + " " + row.get("body") + " " + row.get("loaded_by"))
        .containsExactlyInAnyOrder("1 c other", "3 d null");
    assertThat(TableStats.of(table()).equalityDeleteFiles()).isZero();
    assertThat(table().properties()).doesNotContainKey(TableProperties.MAX_SNAPSHOT_AGE_MS);
    assertThat(progress().inexact()).singleElement().asString().contains("taken over");
  }

  @Test
  void aTableOfAppendedChangesBecomesAMirrorWhenTheTopicIsReadAgain() throws IOException {
    Notes notes = notes(2, "").put(1, "a").put(2, "b").put(1, "c").delete(2).publish();
    Table table = create(new Schema(COLUMNS));
    table
        .newAppend()
        .appendFile(data(table, Map.of(1, "a", 2, "b")))
        .appendFile(data(table, Map.of(1, "c", 2, "")))
        .commit();
    assertThat(stopMessage()).contains("rows but no progress record", "start-from");

    notes.configure(icefold, "start-from: earliest").catchUp();

    assertThat(icefold.rows(Notes.TABLE))
        .extracting(row -> row.get("id") + " " + row.get("body"))
        .containsExactly("1 c");
  }

  private Table create(Schema schema) {
    ((SupportsNamespaces) icefold.catalog()).createNamespace(Namespace.of("db"));
    return icefold.catalog().createTable(TableIdentifier.parse(Notes.TABLE), schema);
  }

  private static DataFile data(Table table, Map<Integer, String> rows) throws IOException {
    DataWriter<Record> writer =
        Parquet.writeData(newFile(table))
            .forTable(table)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(
          (id, body) ->
              writer.write(
                  GenericRecord.create(table.schema())
                      .copy("id", id, "body", body, "loaded_by", "other")));
    }
    return writer.toDataFile();
  }

  private static DeleteFile deleteOf(Table table, int id) throws IOException {
    Schema key = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile(table))
            .forTable(table)
            .rowSchema(key)
            .equalityFieldIds(1)
            .createWriterFunc(GenericParquetWriter::create)
            .buildEqualityWriter();
    try (writer) {
      writer.write(GenericRecord.create(key).copy("id", id));
    }
    return writer.toDeleteFile();
  }

  private static OutputFile newFile(Table table) {
    return table
        .io()
        .newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"));
  }
}
