package io.icefold.deletes;

import io.icefold.columns.KeyEncoder;
import io.icefold.common.IcefoldException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The fields that rows are matched by, and their encoder, which serves one thread.
 *
 * @param fields in id order; equal lists encode alike
 */
public record KeyFields(List<NestedField> fields, KeyEncoder encoder) {

  /** The table's key, or null when it has none. */
  public static @Nullable KeyFields identifying(Schema schema) {
    return schema.identifierFieldIds().isEmpty() ? null : of(schema, schema.identifierFieldIds());
  }

  /** What an equality delete file matches by, which may be columns that were dropped since. */
  static KeyFields matchedBy(Table table, DeleteFile deletes) {
    List<Integer> ids = deletes.equalityFieldIds();
    Stream<Schema> newestFirst =
        table.schemas().values().stream().sorted(Comparator.comparing(Schema::schemaId).reversed());
    return Stream.concat(Stream.of(table.schema()), newestFirst)
        .filter(schema -> ids.stream().allMatch(id -> schema.findField(id) != null))
        .findFirst()
        .map(schema -> of(schema, ids))
        .orElseThrow(
            () ->
                new IcefoldException(
                    "Table "
                        + table.name()
                        + " is damaged: none of its schemas has the fields "
                        + ids
                        + " that "
                        + deletes.location()
                        + " deletes by. Roll it back."));
  }

  private static KeyFields of(Schema schema, Collection<Integer> ids) {
    return new KeyFields(
        ids.stream().sorted().map(schema::findField).toList(), KeyEncoder.ofFields(schema, ids));
  }
}
