package io.icefold.writer;

import io.icefold.compaction.CompactionSettings;
import io.icefold.schemas.SourceRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the configuration says about one table.
 *
 * @param startFrom null where the topic's first record is the only safe start
 * @param partitionBy terms such as {@code day(created_at)}, for a table that icefold creates
 * @param sortBy terms such as {@code customer_id desc}; empty for the key
 * @param deadLetterTopic null when a bad record stops the table
 * @param rekey whether the log is partitioned anew by the table's key, so that only each key's
 *     changes are in source order, and not each partition's
 */
public record TableSettings(
    SourceRules source,
    Duration commitInterval,
    @Nullable StartFrom startFrom,
    DeleteMode deletes,
    int formatVersion,
    List<String> partitionBy,
    List<String> sortBy,
    @Nullable String deadLetterTopic,
    CompactionSettings compaction,
    Map<String, String> properties,
    boolean rekey) {

  public static final TableSettings DEFAULTS =
      new TableSettings(
          SourceRules.DEFAULTS,
          Duration.ofSeconds(10),
          null,
          DeleteMode.EQUALITY,
          2,
          List.of(),
          List.of(),
          null,
          CompactionSettings.DEFAULTS,
          Map.of(),
          false);
}
