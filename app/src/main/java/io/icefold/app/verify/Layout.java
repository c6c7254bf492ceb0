package io.icefold.app.verify;

import io.icefold.common.IcefoldException;
import io.icefold.schemas.SourceRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The columns that are compared, the key's first.
 *
 * @param notes what is left out, and why
 * @param complete whether every column that both sides have is compared
 */
record Layout(List<Column> columns, int keySize, List<String> notes, boolean complete) {

  static Layout keyOnly(List<NestedField> key) {
    return new Layout(key.stream().map(Column::alone).toList(), key.size(), List.of(), false);
  }

  /** Pairs the two sides' columns by name. */
  static Layout pair(
      Schema schema,
      List<NestedField> key,
      List<SourceColumn> source,
      Dialect dialect,
      SourceRules rules,
      Set<String> ignored) {
    Map<NestedField, SourceColumn> pairs = pairByName(schema.columns(), source);
    List<Column> columns = new ArrayList<>();
    for (NestedField field : key) {
      SourceColumn column = pairs.get(field);
      if (column == null) {
        throw new IcefoldException(
            "The source table has no column '%s', which is part of the key. Name the right table with --source-table."
                .formatted(field.name()));
      }
      columns.add(Column.of(column, field, dialect));
    }

    List<String> notes = new ArrayList<>();
    boolean complete = true;
    for (NestedField field : schema.columns()) {
      SourceColumn found = pairs.get(field);
      if (found == null) {
        notes.add("Column " + field.name() + " is not compared: the source does not have it.");
      } else if (!key.contains(field) && isCopied(found, rules)) {
        Column column = Column.of(found, field, dialect);
        if (ignored.contains(found.name()) || !column.isComparable()) {
          String why =
              column.isComparable()
                  ? "it is ignored."
                  : "its type, " + found.type() + ", is not supported.";
          notes.add("Column " + field.name() + " is not compared: " + why);
          complete = false;
        } else {
          columns.add(column);
        }
      }
    }
    for (SourceColumn column : source) {
      if (!pairs.containsValue(column)
          && isCopied(column, rules)
          && !ignored.contains(column.name())) {
        notes.add("Column " + column.name() + " is not in the table, so it counts as null there.");
        columns.add(Column.of(column, null, dialect));
      }
    }
    return new Layout(List.copyOf(columns), key.size(), notes, complete);
  }

  List<Column> key() {
    return columns.subList(0, keySize);
  }

  /** The table's part of the columns, in the same order. */
  Schema projection() {
    return new Schema(columns.stream().map(Column::field).filter(Objects::nonNull).toList());
  }

  private static boolean isCopied(SourceColumn column, SourceRules rules) {
    Predicate<String> names = name -> name.equalsIgnoreCase(column.name());
    return rules.excludeColumns().stream().noneMatch(names)
        && (rules.includeColumns().isEmpty() || rules.includeColumns().stream().anyMatch(names));
  }

  /** Exact names first; then what is left by names as Avro and case-blind engines change them. */
  private static Map<NestedField, SourceColumn> pairByName(
      List<NestedField> fields, List<SourceColumn> source) {
    Map<NestedField, SourceColumn> pairs = new HashMap<>();
    List<SourceColumn> unpaired = new ArrayList<>(source);
    for (UnaryOperator<String> form :
        List.<UnaryOperator<String>>of(name -> name, Layout::loosely)) {
      Map<String, List<SourceColumn>> byName =
          unpaired.stream().collect(Collectors.groupingBy(column -> form.apply(column.name())));
      for (NestedField field : fields) {
        List<SourceColumn> found = byName.getOrDefault(form.apply(field.name()), List.of());
        if (found.size() == 1 && !pairs.containsKey(field) && unpaired.remove(found.get(0))) {
          pairs.put(field, found.get(0));
        }
      }
    }
    return pairs;
  }

  private static String loosely(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("\\W", "_").replaceFirst("^(?=\\d)", "_");
  }
}
