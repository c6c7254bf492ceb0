package io.icefold.compaction;

import static java.util.Objects.requireNonNull;

import io.icefold.commit.TableState;
import io.icefold.commit.TableStore;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;

/** Keeps tags to go back to, named like {@code icefold-20270102T110000Z}. */
final class RestorePoints {
  private static final Pattern NAME = Pattern.compile("icefold-\\d{8}T\\d{6}Z");
  private static final DateTimeFormatter FORMAT =
      DateTimeFormatter.ofPattern("'icefold-'uuuuMMdd'T'HHmmss'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private RestorePoints() {}

  static void update(TableStore store, CompactionSettings.RestorePoints settings, Instant now) {
    TableState seen = store.current();
    if (isDue(seen, settings, now) || !takenBefore(seen, now.minus(settings.keep())).isEmpty()) {
      store.commit(
          draft -> {
            ManageSnapshots tags = draft.table().manageSnapshots();
            takenBefore(draft.base(), now.minus(settings.keep())).forEach(tags::removeTag);
            if (isDue(draft.base(), settings, now)) {
              tags.createTag(
                  FORMAT.format(now), requireNonNull(draft.base().snapshot()).snapshotId());
            }
            tags.commit();
          });
    }
  }

  /** An idle table needs no second tag on the same snapshot. */
  private static boolean isDue(
      TableState state, CompactionSettings.RestorePoints settings, Instant now) {
    Snapshot head = state.snapshot();
    Map<String, SnapshotRef> tags = tags(state);
    return head != null
        && !tags.containsKey(FORMAT.format(now))
        && takenBefore(state, now.minus(settings.every())).size() == tags.size()
        && tags.values().stream().noneMatch(tag -> tag.snapshotId() == head.snapshotId());
  }

  private static List<String> takenBefore(TableState state, Instant time) {
    return tags(state).keySet().stream()
        .filter(name -> !FORMAT.parse(name, Instant::from).isAfter(time))
        .toList();
  }

  private static Map<String, SnapshotRef> tags(TableState state) {
    Map<String, SnapshotRef> tags = new HashMap<>(state.metadata().refs());
    tags.entrySet()
        .removeIf(ref -> !ref.getValue().isTag() || !NAME.matcher(ref.getKey()).matches());
    return tags;
  }
}
