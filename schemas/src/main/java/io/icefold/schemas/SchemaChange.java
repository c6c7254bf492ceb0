package io.icefold.schemas;

import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.UpdateSchema;
import org.jspecify.annotations.Nullable;

/** What must happen to a table before a record fits it. */
public sealed interface SchemaChange {
  /** The table's next {@link TableSchema#history}. */
  String history();

  /** The table does not exist yet. Iceberg assigns its own field ids. */
  record Create(Schema schema, String history) implements SchemaChange {}

  /**
   * The table changes in one commit.
   *
   * @param steps each is given its own update, in order; none when only the history changes
   * @param backfills when not empty, the same commit rewrites every stored row
   * @param description for the log, without row values
   */
  record Alter(
      List<Consumer<UpdateSchema>> steps,
      List<Backfill> backfills,
      String history,
      String description)
      implements SchemaChange {}

  /**
   * How stored rows get their value of a top-level column. Values are Iceberg's internal ones.
   *
   * @param column its name after the change
   * @param source the name before the change of the column that feeds it, or null for none
   */
  record Backfill(String column, @Nullable String source, Conversion conversion) {}

  /** Maps a stored value, or null, to its replacement. */
  @FunctionalInterface
  interface Conversion {
    @Nullable Object apply(@Nullable Object stored);
  }
}
