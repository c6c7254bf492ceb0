package io.icefold.app.verify;

import io.icefold.writer.TableSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a table is compared with, and how.
 *
 * @param table as the user named it, or null for the table that fills {@code topic}
 * @param settle how long the connector gets to send a change
 * @param kafka the clients' settings
 */
public record Source(
    SourceUrl url,
    @Nullable String table,
    String topic,
    TableSettings settings,
    Set<String> ignoredColumns,
    Duration settle,
    Map<String, String> kafka) {}
