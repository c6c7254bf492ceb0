package io.icefold.ingest.decode;

import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceRules.ColumnOverride;
import io.icefold.schemas.SourceRules.Format;
import io.icefold.schemas.SourceRules.From;
import io.icefold.schemas.SourceRules.MissingFields;
import io.icefold.schemas.SourceRules.Mode;
import io.icefold.schemas.SourceRules.NewColumnDefault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types;

/** A table's settings, which a test may change between records as a user does between runs. */
final class Rules {
  Format format = Format.AUTO;
  List<String> key = List.of();
  Mode mode;
  List<String> include = List.of();
  List<String> exclude = List.of();
  Map<String, String> renamed = Map.of();
  List<String> dropped = List.of();
  NewColumnDefault newColumnDefault = NewColumnDefault.STOP;
  MissingFields missingFields = MissingFields.CLEAR;
  private final Map<String, ColumnOverride> columns = new HashMap<>();

  void column(String name, String type, From from) {
    columns.put(name, new ColumnOverride(Types.fromPrimitiveString(type), from));
  }

  SourceRules build() {
    return new SourceRules(
        format,
        key,
        mode,
        include,
        exclude,
        Map.copyOf(columns),
        renamed,
        dropped,
        newColumnDefault,
        missingFields);
  }
}
