package io.icefold.app.verify;

import io.icefold.common.IcefoldException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A read-only connection to the source. Names are always quoted, and values always bound. */
final class SourceDatabase implements AutoCloseable {
  private static final int KEYS_PER_QUERY = 500;
  private static final int FIRST_FETCH_ROWS = 16;
  private static final int MAX_FETCH_ROWS = 2000;
  private static final int FETCH_BYTES = 16 << 20;
  private static final String GRANT = "Check that the user may read it, and try again.";

  private final SourceUrl url;
  private final Dialect dialect;
  private final Connection connection;

  SourceDatabase(SourceUrl url) {
    this.url = url;
    dialect = url.dialect();
    try {
      connection = url.connect();
      try (Statement session = connection.createStatement()) {
        dialect.setUp(session);
      }
      connection.setReadOnly(true);
      // PostgreSQL streams rows only inside a transaction.
      connection.setAutoCommit(false);
    } catch (SQLException e) {
      throw url.failure(
          "connect to the source", e, "Check --source and " + SourceUrl.PASSWORD_VARIABLE + ".");
    }
  }

  Dialect dialect() {
    return dialect;
  }

  List<SourceTable> tables() {
    String[] types = {"TABLE", "PARTITIONED TABLE", "VIEW"};
    List<SourceTable> tables = new ArrayList<>();
    try (ResultSet rows = connection.getMetaData().getTables(null, null, "%", types)) {
      while (rows.next()) {
        String schema = rows.getString(dialect == Dialect.MYSQL ? "TABLE_CAT" : "TABLE_SCHEM");
        tables.add(
            new SourceTable(
                schema,
                rows.getString("TABLE_NAME"),
                rows.getString("TABLE_TYPE").equals(types[1])));
      }
    } catch (SQLException e) {
      throw url.failure("list the source's tables", e, GRANT);
    }
    return tables;
  }

  List<SourceColumn> columns(SourceTable table) {
    List<SourceColumn> columns = new ArrayList<>();
    try (PreparedStatement query = connection.prepareStatement(dialect.columnsQuery())) {
      query.setString(1, table.schema());
      query.setString(2, table.name());
      ResultSet rows = query.executeQuery();
      while (rows.next()) {
        boolean array = rows.getString(4).equals("ARRAY");
        String type = rows.getString(2).substring(array ? "_".length() : 0);
        boolean inMillis =
            !array && rows.getInt(3) <= 3 && !(dialect == Dialect.MYSQL && type.equals("time"));
        columns.add(new SourceColumn(rows.getString(1), type, array, inMillis));
      }
    } catch (SQLException e) {
      throw url.failure("read the columns of " + table, e, GRANT);
    }
    if (columns.isEmpty()) {
      throw new IcefoldException("The user may read no column of " + table + ". Grant it SELECT.");
    }
    return columns;
  }

  /** Reads every row, as of one moment. */
  void scan(SourceTable table, Layout layout, Consumer<@Nullable Object[]> consumer) {
    try {
      query(select(table, layout), List.of(), layout, consumer);
    } catch (SQLException e) {
      throw url.failure("read " + table + " from the source", e, GRANT);
    }
  }

  /** Reads the rows of these keys, some perhaps twice, and perhaps other rows too. */
  void lookUp(
      SourceTable table, Layout layout, Set<String> keys, Consumer<@Nullable Object[]> consumer) {
    List<List<@Nullable String>> parts = keys.stream().map(RowKeys::parts).toList();
    boolean findable =
        layout.key().stream().allMatch(column -> column.kind().canLookUp())
            && parts.stream().flatMap(List::stream).allMatch(Objects::nonNull);
    if (!findable || !tryByKey(table, layout, parts, consumer)) {
      scan(table, layout, consumer);
    }
  }

  @Override
  public void close() {
    try {
      // Closing in the usual way would first read the rest of a streamed result.
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw url.failure("close the source", e, "Try again.");
    }
  }

  /** False when the database refuses, as it does for a key that its type cannot hold. */
  private boolean tryByKey(
      SourceTable table,
      Layout layout,
      List<List<@Nullable String>> keys,
      Consumer<@Nullable Object[]> consumer) {
    String names = tuple(layout, column -> dialect.quote(column.name()));
    String parameters = tuple(layout, dialect::parameter);
    try {
      for (int from = 0; from < keys.size(); from += KEYS_PER_QUERY) {
        List<List<@Nullable String>> some =
            keys.subList(from, Math.min(keys.size(), from + KEYS_PER_QUERY));
        String where =
            " WHERE %s IN (%s)"
                .formatted(names, String.join(", ", Collections.nCopies(some.size(), parameters)));
        query(
            select(table, layout) + where,
            some.stream().flatMap(List::stream).toList(),
            layout,
            consumer);
      }
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private static String tuple(Layout layout, Function<SourceColumn, String> part) {
    return layout.key().stream()
        .map(column -> part.apply(column.source()))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private String select(SourceTable table, Layout layout) {
    // The rows of a table's heirs go to topics of their own.
    boolean only = dialect == Dialect.POSTGRESQL && !table.partitioned();
    return "SELECT %s FROM %s%s.%s"
        .formatted(
            layout.columns().stream()
                .map(column -> dialect.select(column.source()))
                .collect(Collectors.joining(", ")),
            only ? "ONLY " : "",
            dialect.quote(table.schema()),
            dialect.quote(table.name()));
  }

  private void query(
      String sql,
      List<@Nullable String> parameters,
      Layout layout,
      Consumer<@Nullable Object[]> consumer)
      throws SQLException {
    // Ends the transaction before, so that this query sees the present.
    connection.rollback();
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      // MySQL's driver streams row by row when it is given this size.
      query.setFetchSize(dialect == Dialect.MYSQL ? Integer.MIN_VALUE : FIRST_FETCH_ROWS);
      for (int i = 0; i < parameters.size(); i++) {
        query.setString(i + 1, parameters.get(i));
      }
      ResultSet rows = query.executeQuery();
      long widest = 0;
      while (rows.next()) {
        @Nullable Object[] row = new Object[layout.columns().size()];
        for (int i = 0; i < row.length; i++) {
          row[i] = layout.columns().get(i).read(rows, i + 1);
        }
        consumer.accept(row);
        long width = width(Arrays.asList(row));
        if (width > widest && dialect == Dialect.POSTGRESQL) {
          widest = width;
          rows.setFetchSize((int) Math.min(MAX_FETCH_ROWS, 1 + FETCH_BYTES / widest));
        }
      }
    }
    connection.rollback();
  }

  private static long width(List<?> values) {
    long width = 0;
    for (Object value : values) {
      if (value instanceof String text) {
        width += text.length();
      } else if (value instanceof ByteBuffer bytes) {
        width += bytes.remaining();
      } else if (value instanceof List<?> elements) {
        width += width(elements);
      }
      width += Long.BYTES;
    }
    return width;
  }
}
