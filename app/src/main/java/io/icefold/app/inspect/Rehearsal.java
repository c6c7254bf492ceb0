package io.icefold.app.inspect;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.RowBuffer;
import io.icefold.schemas.SchemaChange;
import io.icefold.schemas.TableSchema;
import io.icefold.writer.Change;
import io.icefold.writer.ChangeDecoder;
import io.icefold.writer.LogRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.jspecify.annotations.Nullable;

/** Decodes records against a table's columns in memory, to see what they would do to the table. */
final class Rehearsal {
  private final ChangeDecoder decoder;
  private final List<String> changes = new ArrayList<>();
  private @Nullable TableSchema table;
  private int lastColumnId;
  private RowBuffer rows = new RowBuffer(new Schema());

  Rehearsal(ChangeDecoder decoder, @Nullable Table stored) {
    this.decoder = decoder;
    if (stored != null) {
      lastColumnId = ((HasTableOperations) stored).operations().current().lastColumnId();
      bind(stored.schema(), stored.properties().getOrDefault(TableSchema.HISTORY_PROPERTY, ""));
    }
  }

  /** Empty while no record has given the columns. */
  Optional<TableSchema> table() {
    return Optional.ofNullable(table);
  }

  List<String> changes() {
    return changes;
  }

  /** Throws as the decoder does. */
  void play(LogRecord record) {
    while (!decoder.decode(record, rows, new Change())) {
      SchemaChange change = decoder.prepare(record);
      if (change instanceof SchemaChange.Create create) {
        bind(create.schema(), create.history());
      } else if (change instanceof SchemaChange.Alter alter) {
        bind(altered(alter), alter.history());
        if (!alter.steps().isEmpty()) {
          changes.add(alter.description());
        }
      }
    }
  }

  private void bind(Schema schema, String history) {
    table = new TableSchema(schema, history);
    lastColumnId = Math.max(lastColumnId, schema.highestFieldId());
    rows = new RowBuffer(schema);
    decoder.bind(table);
  }

  /** Iceberg's own schema update, in a transaction that is never committed. */
  private Schema altered(SchemaChange.Alter alter) {
    TableMetadata metadata =
        TableMetadata.buildFromEmpty(3)
            .setLocation("rehearsal")
            .setCurrentSchema(requireNonNull(table).schema(), lastColumnId)
            .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
            .setDefaultSortOrder(SortOrder.unsorted())
            .build();
    Transaction draft =
        Transactions.newTransaction(
            "rehearsal", new StaticTableOperations(metadata, new InMemoryFileIO(), null));
    for (Consumer<UpdateSchema> step : alter.steps()) {
      UpdateSchema update = draft.updateSchema();
      step.accept(update);
      update.commit();
    }
    return draft.table().schema();
  }
}
