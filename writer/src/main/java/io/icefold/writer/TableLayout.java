package io.icefold.writer;

import io.icefold.common.IcefoldException;
import io.icefold.compaction.FileLayout;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.types.Types.NestedField;

/** Reads the terms of {@code partition-by} and {@code sort-by}. */
public final class TableLayout {
  private static final Pattern CALL =
      Pattern.compile(
          "(\\w+)\\s*\\(\\s*(?:(\\d{1,9})\\s*,)?\\s*(.+?)\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern SORT =
      Pattern.compile("(?is)(.+?)(?:\\s+(asc|desc))?(?:\\s+nulls\\s+(first|last))?");
  private static final Pattern QUOTED = Pattern.compile("([\"`])(.+)\\1");
  private static final Set<String> PLAIN =
      Set.of("identity", "year", "month", "day", "hour", "void");
  private static final Set<String> SIZED = Set.of("bucket", "truncate");

  private record Transformed(String transform, int size, String column) {}

  private TableLayout() {}

  /** Refuses what could be right for no table. */
  public static void checkSyntax(List<String> partitionBy, List<String> sortBy) {
    partitionBy.forEach(term -> parse("partition-by", term));
    sortBy.forEach(term -> parse("sort-by", sortParts(term).group(1)));
  }

  public static PartitionSpec spec(Schema schema, List<String> partitionBy) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (String text : partitionBy) {
      apply(
          schema,
          "partition-by",
          text,
          term -> {
            switch (term.transform()) {
              case "year" -> spec.year(term.column());
              case "month" -> spec.month(term.column());
              case "day" -> spec.day(term.column());
              case "hour" -> spec.hour(term.column());
              case "bucket" -> spec.bucket(term.column(), term.size());
              case "truncate" -> spec.truncate(term.column(), term.size());
              case "void" -> spec.alwaysNull(term.column());
              default -> spec.identity(term.column());
            }
            spec.build();
          });
    }
    return spec.build();
  }

  /** Without terms, the order of the schema's key. */
  public static SortOrder sortOrder(Schema schema, List<String> sortBy) {
    if (sortBy.isEmpty()) {
      return FileLayout.keyOrder(schema);
    }
    SortOrder.Builder order = SortOrder.builderFor(schema);
    for (String text : sortBy) {
      Matcher parts = sortParts(text);
      boolean descending = "desc".equalsIgnoreCase(parts.group(2));
      boolean nullsLast =
          parts.group(3) == null ? descending : "last".equalsIgnoreCase(parts.group(3));
      apply(
          schema,
          "sort-by",
          parts.group(1),
          term ->
              order
                  .sortBy(
                      expression(term),
                      descending ? SortDirection.DESC : SortDirection.ASC,
                      nullsLast ? NullOrder.NULLS_LAST : NullOrder.NULLS_FIRST)
                  .build());
    }
    return order.build();
  }

  private static Term expression(Transformed term) {
    return switch (term.transform()) {
      case "year" -> Expressions.year(term.column());
      case "month" -> Expressions.month(term.column());
      case "day" -> Expressions.day(term.column());
      case "hour" -> Expressions.hour(term.column());
      case "bucket" -> Expressions.bucket(term.column(), term.size());
      case "truncate" -> Expressions.truncate(term.column(), term.size());
      default -> Expressions.ref(term.column());
    };
  }

  private static void apply(
      Schema schema, String setting, String text, Consumer<Transformed> action) {
    // A column's own name may look like a call.
    Transformed term =
        schema.findField(text) != null
            ? new Transformed("identity", 0, text)
            : parse(setting, text);
    NestedField field =
        schema.findField(term.column()) != null
            ? schema.findField(term.column())
            : schema.caseInsensitiveFindField(term.column());
    if (field == null) {
      throw new IcefoldException(
          "'"
              + setting
              + "' names the column '"
              + term.column()
              + "', which the table would not have. Use one of: "
              + schema.columns().stream().map(NestedField::name).collect(Collectors.joining(", "))
              + ".");
    }
    try {
      action.accept(
          new Transformed(term.transform(), term.size(), schema.findColumnName(field.fieldId())));
    } catch (IllegalArgumentException | ValidationException e) {
      throw new IcefoldException(
          "'"
              + setting
              + "' cannot have '"
              + text
              + "', whose column is of type "
              + field.type()
              + ": "
              + e.getMessage()
              + ". Change the term, or the type under 'columns'.",
          e);
    }
  }

  private static Matcher sortParts(String term) {
    Matcher parts = SORT.matcher(term.strip());
    if (!parts.matches()) {
      throw new IcefoldException("'sort-by' has an empty term. Name a column.");
    }
    return parts;
  }

  private static Transformed parse(String setting, String term) {
    String text = term.strip();
    Matcher call = CALL.matcher(text);
    if (!call.matches()) {
      if (text.isEmpty() || (text.contains("(") != text.contains(")"))) {
        throw new IcefoldException(
            "'"
                + setting
                + "' has the incomplete term '"
                + text
                + "'. In a [list], put quotes around a term that has a comma: ['bucket(16, id)'].");
      }
      return new Transformed("identity", 0, unquoted(text));
    }
    // Spark spells them in the plural.
    String transform = call.group(1).toLowerCase(Locale.ROOT).replaceFirst("s$", "");
    String size = call.group(2) != null ? call.group(2) : call.group(4);
    if (size == null
        ? !PLAIN.contains(transform)
        : !SIZED.contains(transform) || Integer.parseInt(size) == 0) {
      throw new IcefoldException(
          "'"
              + setting
              + "' cannot have '"
              + text
              + "'. Write a column, or year(c), month(c), day(c), hour(c), bucket(n, c) or truncate(n, c).");
    }
    return new Transformed(
        transform, size == null ? 0 : Integer.parseInt(size), unquoted(call.group(3)));
  }

  private static String unquoted(String name) {
    Matcher quoted = QUOTED.matcher(name);
    return quoted.matches() ? quoted.group(2) : name;
  }
}
