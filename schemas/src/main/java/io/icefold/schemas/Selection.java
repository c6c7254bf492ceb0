package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import io.icefold.common.IcefoldException;
import io.icefold.schemas.SourceRules.ColumnOverride;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What the configuration says about each column. A nested field is named by its path with dots,
 * which passes through lists and maps without naming their parts.
 */
public final class Selection {
  public static final Selection ALL = new Selection(SourceRules.DEFAULTS, List.of());

  private final SourceRules rules;
  private final Set<String> included;
  private final Set<String> excluded;

  /** Key columns are included without being listed. */
  Selection(SourceRules rules, Collection<String> keyNames) {
    this.rules = rules;
    this.included = folded(rules.includeColumns());
    this.excluded = folded(rules.excludeColumns());
    if (!included.isEmpty()) {
      included.addAll(folded(keyNames));
    }
  }

  public static String path(String parent, String name) {
    return parent.isEmpty() ? name : parent + "." + name;
  }

  /** Whether the values at this path may be stored. Letter case never lets one through. */
  public boolean keeps(String path) {
    if (included.isEmpty() && excluded.isEmpty()) {
      return true;
    }
    String name = fold(path);
    return !excluded.contains(name)
        && (included.isEmpty()
            || included.contains(name)
            || included.stream()
                .anyMatch(each -> name.startsWith(each + ".") || each.startsWith(name + ".")));
  }

  /** A copy of a record's value without the fields inside it that may not be stored. */
  public @Nullable Object prune(String path, @Nullable Object value) {
    if (included.isEmpty() && excluded.isEmpty()) {
      return value;
    }
    if (value instanceof List<?> list) {
      return list.stream().map(element -> prune(path, element)).toList();
    }
    if (!(value instanceof Map<?, ?> map)) {
      return value;
    }
    Map<Object, @Nullable Object> kept = new LinkedHashMap<>();
    map.forEach(
        (name, field) -> {
          String inner = path(path, name.toString());
          if (keeps(inner)) {
            kept.put(name, prune(inner, field));
          }
        });
    return kept;
  }

  /** A rename must neither let a withheld column through nor end a stored one. */
  void requireSameChoice(String path, String otherPath) {
    if (keeps(path) != keeps(otherPath)) {
      String withheld = keeps(path) ? otherPath : path;
      String setting = excluded.contains(fold(withheld)) ? "exclude-columns" : "include-columns";
      List<String> both = List.of(otherPath, path);
      throw new IcefoldException(
          "A column was renamed, and `%s` has only one of its names %s. List both: %s."
              .formatted(setting, ConfigLines.names(both), ConfigLines.list(setting, both)));
    }
  }

  /**
   * The configuration's entry that names a column's type.
   *
   * @param siblings the source's names beside it, which an entry in another case may be meant for
   */
  @Nullable ColumnOverride declared(Column column, Collection<String> siblings) {
    return column.parent != null && column.parent.kind() == Type.TypeID.STRUCT
        ? entry(column, siblings)
        : null;
  }

  /** The entry that says how a column's values are spelled. A list's also serves its elements. */
  @Nullable ColumnOverride spelling(Column column) {
    if (column.parent == null || rules.columns().isEmpty()) {
      return null;
    }
    return column.parent.kind() == Type.TypeID.STRUCT
        ? entry(column, column.parent.children.stream().map(each -> each.name).toList())
        : spelling(column.parent);
  }

  /** By the column's name, else by one that it had, else in another letter case. */
  private @Nullable ColumnOverride entry(Column column, Collection<String> siblings) {
    Column struct = requireNonNull(column.parent);
    Stream<String> exact =
        TableKey.namesOf(List.of(column))
            .filter(name -> name.equals(column.name) || struct.named(name) == null)
            .map(name -> path(struct.path(), name));
    Stream<String> otherCase =
        rules.columns().keySet().stream()
            .filter(name -> name.equalsIgnoreCase(column.path()) && !siblings.contains(name));
    return Stream.concat(exact, otherCase)
        .map(rules.columns()::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static Set<String> folded(Collection<String> names) {
    return names.stream().map(Selection::fold).collect(Collectors.toCollection(HashSet::new));
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
