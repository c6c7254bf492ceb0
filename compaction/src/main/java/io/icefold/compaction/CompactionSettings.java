package io.icefold.compaction;

import io.icefold.common.IcefoldException;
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

  public CompactionSettings {
    if (restorePoints != null
        && purgeDeletedWithin != null
        && restorePoints.keep().compareTo(purgeDeletedWithin) >= 0) {
      throw new IcefoldException(
          "'restore-points' would keep deleted values for longer than 'purge-deleted-within' allows. Shorten 'keep'.");
    }
  }

  /** A tag is set {@code every} so often and kept for {@code keep}. */
  public record RestorePoints(Duration every, Duration keep) {}
}
