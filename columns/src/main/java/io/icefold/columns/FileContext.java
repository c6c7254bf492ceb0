package io.icefold.columns;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/**
 * What the table knows about a file's rows that the file itself may not.
 *
 * @param constants by field id: identity partition values, and what row lineage inherits
 */
record FileContext(Map<Integer, @Nullable Object> constants, @Nullable NameMapping mapping) {
  static final FileContext NONE = new FileContext(Map.of(), null);

  static FileContext of(Table table, ContentFile<?> file) {
    Map<Integer, @Nullable Object> constants = new HashMap<>();
    PartitionSpec spec = table.specs().get(file.specId());
    for (int position = 0; spec != null && position < spec.fields().size(); position++) {
      PartitionField field = spec.fields().get(position);
      if (field.transform().isIdentity()) {
        constants.put(field.sourceId(), file.partition().get(position, Object.class));
      }
    }
    if (file.firstRowId() != null) {
      constants.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
      constants.put(
          MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.dataSequenceNumber());
    }
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    return new FileContext(constants, mapping == null ? null : NameMappingParser.fromJson(mapping));
  }
}
