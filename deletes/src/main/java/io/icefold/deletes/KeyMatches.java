package io.icefold.deletes;

import static java.util.Objects.requireNonNull;

import io.icefold.columns.BatchReader;
import io.icefold.columns.ColumnBatch;
import io.icefold.columns.KeyEncoder;
import io.icefold.columns.Keys;
import io.icefold.columns.RowSelection;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that a set of keys deletes, by data file. Asked again after a commit conflict, it looks
 * only into the files that it has not seen.
 */
public final class KeyMatches {
  /** Keys are sought in parts of this size, so that no delete file is too large for the heap. */
  private static final long PART_BYTES = 16 << 20;

  private final KeyLocator locator;
  private final KeyFields fields;
  private final Predicate<StoredFile> applies;
  private final Consumer<Consumer<Keys>> sortedParts;
  private final Map<String, RoaringBitmap> found = new HashMap<>();

  private KeyMatches(
      KeyLocator locator,
      KeyFields fields,
      Predicate<StoredFile> applies,
      Consumer<Consumer<Keys>> sortedParts) {
    this.locator = locator;
    this.fields = fields;
    this.applies = applies;
    this.sortedParts = sortedParts;
  }

  /** Keys in memory, in order, that apply to every file. */
  public static KeyMatches of(KeyLocator locator, KeyFields fields, Keys sorted) {
    return new KeyMatches(locator, fields, file -> true, search -> search.accept(sorted));
  }

  /**
   * An equality delete file, which applies to older files of its partition or, if global, of all.
   */
  static KeyMatches of(KeyLocator locator, Table table, DeleteFile deletes) {
    KeyFields fields = KeyFields.matchedBy(table, deletes);
    boolean global = requireNonNull(table.specs().get(deletes.specId())).isUnpartitioned();
    PartitionId partition = PartitionId.of(deletes);
    return new KeyMatches(
        locator,
        fields,
        file ->
            file.sequenceNumber() < deletes.dataSequenceNumber()
                && (global || partition.equals(file.partition())),
        search -> readParts(table, deletes, fields.encoder(), search));
  }

  private static void readParts(
      Table table, DeleteFile deletes, KeyEncoder encoder, Consumer<Keys> search) {
    Keys part = encoder.newKeys();
    try (BatchReader reader =
        BatchReader.open(table, deletes, encoder.inputs(), RowSelection.all())) {
      for (ColumnBatch batch = reader.next(); batch != null; batch = reader.next()) {
        encoder.encode(batch, part);
        if (part.bytes() >= PART_BYTES) {
          search.accept(sorted(part));
          part = encoder.newKeys();
        }
      }
    }
    search.accept(sorted(part));
  }

  private static Keys sorted(Keys keys) {
    return keys.isSorted() ? keys : keys.select(keys.sortedOrder(), 0, keys.size());
  }

  /** Adds the matches in these files to their bitmaps, which are made when there is a match. */
  public void addTo(
      Map<String, RoaringBitmap> positions, Table table, Collection<StoredFile> files) {
    List<StoredFile> targets = files.stream().filter(applies).toList();
    List<StoredFile> unseen =
        targets.stream().filter(file -> !found.containsKey(file.location())).toList();
    if (!unseen.isEmpty()) {
      Map<String, RoaringBitmap> fresh = new HashMap<>();
      sortedParts.accept(
          keys -> {
            for (StoredFile file : unseen) {
              RoaringBitmap hits =
                  fresh.computeIfAbsent(file.location(), location -> new RoaringBitmap());
              locator.find(table, file.data(), fields, keys, (key, position) -> hits.add(position));
            }
          });
      // Only now, so that a failed read leaves nothing half known.
      found.putAll(fresh);
    }
    for (StoredFile file : targets) {
      RoaringBitmap hits = requireNonNull(found.get(file.location()));
      if (!hits.isEmpty()) {
        positions.computeIfAbsent(file.location(), location -> new RoaringBitmap()).or(hits);
      }
    }
  }
}
