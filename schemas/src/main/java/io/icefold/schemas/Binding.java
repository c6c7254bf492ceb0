package io.icefold.schemas;

import io.icefold.schemas.SourceRules.From;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Where the values of one source field go.
 *
 * @param name the field's name in the record
 * @param path the column's name in the configuration and in messages
 * @param position the column's place in the table, or in the struct that holds it
 * @param from the configured unit or encoding
 * @param chosen whether the configuration names the column's type
 * @param fields a struct's fields, a list's element, or a map's key and value
 * @param fills by position, the values of the fields that the record is too old to have
 */
public record Binding(
    String name,
    String path,
    SourceType source,
    int position,
    NestedField target,
    @Nullable From from,
    boolean chosen,
    @Nullable Undecided undecided,
    List<Binding> fields,
    Map<Integer, Object> fills) {

  /** Binds a value that is not nested to the type that it has by default. */
  public static Binding natural(SourceType source) {
    NestedField target = NestedField.optional(1, "", source.natural());
    return new Binding("", "", source, 0, target, null, false, null, List.of(), Map.of());
  }
}
