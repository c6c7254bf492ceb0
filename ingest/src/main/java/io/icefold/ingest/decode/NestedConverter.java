package io.icefold.ingest.decode;

import static java.util.Objects.requireNonNull;

import io.icefold.schemas.Binding;
import io.icefold.schemas.Selection;
import io.icefold.schemas.SourceType.Kind;
import io.icefold.schemas.Struct;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Fills a struct, a list or a map from a parsed tree. */
final class NestedConverter extends Converter {
  private final Selection selection;
  private final Map<String, Converter> parts = new HashMap<>();

  NestedConverter(Binding binding, int column, Selection selection) {
    super(binding, column);
    this.selection = selection;
    binding.fields().forEach(part -> parts.put(part.name(), inner(part, selection)));
  }

  @Override
  void tree(Object value, OpenRow row) {
    row.rows.put(column, convert(value));
  }

  @Override
  @Nullable Object convert(@Nullable Object value) {
    if (value instanceof Map<?, ?> fields && type.isStructType()) {
      return struct(fields);
    }
    if (value instanceof List<?> elements && type.isListType()) {
      return elements.stream().map(element -> part("element", element)).toList();
    }
    if (value instanceof Map<?, ?> entries && type.isMapType()) {
      Map<?, ?> kept = (Map<?, ?>) requireNonNull(selection.prune(binding.path(), entries));
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      kept.forEach((key, each) -> map.put(part("key", key), part("value", each)));
      return map;
    }
    if (value instanceof List<?> pairs && type.isMapType()) {
      return mapOfPairs(pairs);
    }
    if (value != null) {
      throw unfit("a value of another form");
    }
    return null;
  }

  /** Kafka Connect writes a map whose keys are not text as an array of pairs. */
  private Object mapOfPairs(List<?> pairs) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Object each : pairs) {
      if (each instanceof List<?> pair && pair.size() == 2) {
        map.put(part("key", pair.get(0)), part("value", pair.get(1)));
      } else if (each instanceof Map<?, ?> entry) {
        map.put(part("key", entry.get("key")), part("value", entry.get("value")));
      } else {
        throw unfit("a map entry that is not a pair");
      }
    }
    return map;
  }

  private @Nullable Object part(String name, @Nullable Object value) {
    Converter part = requireNonNull(parts.get(name));
    if (value == null && part.binding.target().isRequired()) {
      throw unfit("a null " + name);
    }
    return part.convert(value);
  }

  private Struct struct(Map<?, ?> fields) {
    List<NestedField> columns = type.asStructType().fields();
    Struct struct = new Struct(columns.size());
    BitSet filled = new BitSet();
    fields.forEach(
        (name, value) -> {
          Converter field = parts.get(name.toString());
          if (field != null && !filled.get(field.binding.position())) {
            filled.set(field.binding.position());
            struct.set(field.binding.position(), field.convert(value));
          } else if (isFrom(Kind.UNTYPED)
              && selection.keeps(Selection.path(binding.path(), name.toString()))) {
            throw unfit("a new field");
          }
        });
    binding.fills().forEach(struct::set);
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).isRequired() && struct.get(i, Object.class) == null) {
        throw unfit("a null in a required field");
      }
    }
    return struct;
  }
}
