package io.icefold.compaction;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What the configuration says about a table's upkeep.
 *
 * @param snapshotRetention null to follow the table's own properties
 * @param purgeDeletedWithin by when deleted values must have left every file, or null
 * @param removeForeignOrphansAfter the age past which unreferenced files go although icefold did
 *     not name them, or null to leave them
 */
public record CompactionSettings(
    @Nullable Duration snapshotRetention,
    @Nullable RestorePoints restorePoints,
    @Nullable Duration purgeDeletedWithin,
    @Nullable Duration removeForeignOrphansAfter) {

  public static final CompactionSettings DEFAULTS = new CompactionSettings(null, null, null, null);

  /** A tag is set {@code every} so often and kept for {@code keep}. */
  public record RestorePoints(Duration every, Duration keep) {}
}
