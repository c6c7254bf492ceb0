package io.icefold.app.verify;

import io.icefold.common.IcefoldException;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source database lists it.
 *
 * @param schema in MySQL, the database
 */
record SourceTable(String schema, String name, boolean partitioned) {

  /**
   * Picks the table that the user named, or else the one that Debezium would send to the topic.
   *
   * @throws IcefoldException unless exactly one fits
   */
  static SourceTable choose(List<SourceTable> tables, @Nullable String named, String topic) {
    List<Predicate<SourceTable>> bestFirst =
        named != null
            ? List.of(
                table -> named.equals(table.toString()) || named.equals(table.name),
                table ->
                    named.equalsIgnoreCase(table.toString()) || named.equalsIgnoreCase(table.name))
            : List.of(table -> topic.endsWith("." + table.toString().replaceAll("[^\\w.-]", "_")));
    List<SourceTable> fitting =
        bestFirst.stream()
            .map(rule -> tables.stream().filter(rule).toList())
            .filter(found -> !found.isEmpty())
            .findFirst()
            .orElse(List.of());
    if (fitting.size() == 1) {
      return fitting.get(0);
    }
    String wanted = named != null ? "the name '" + named + "'" : "topic " + topic;
    throw new IcefoldException(
        (fitting.isEmpty()
                ? "No table that this user can see in the source fits "
                    + wanted
                    + ". Check the database in the URL, or name"
                : "Several source tables fit " + wanted + ": " + fitting + ". Name")
            + " the table with --source-table SCHEMA.TABLE.");
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
