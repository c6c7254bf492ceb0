package io.icefold.compaction;

import java.time.Duration;
import java.time.Instant;

/**
 * One commit of the compactor. Its snapshot's summary holds the same action and reason.
 *
 * @param action {@code fold}, {@code rewrite} or {@code expire}
 */
public record CompactionReport(
    Instant at,
    String action,
    String reason,
    int filesRemoved,
    int filesAdded,
    int equalityFilesFolded,
    long bytesWritten,
    Duration took) {}
