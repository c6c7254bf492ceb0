package io.icefold.e2e.services;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A database on a real server, with a user that may do anything.
 *
 * @param product {@code postgresql} or {@code mysql}
 * @param address host and port
 */
public record Database(String product, String address, String name, String user, String password) {
  private static final AtomicInteger NAMES = new AtomicInteger();

  public String host() {
    return address.substring(0, address.lastIndexOf(':'));
  }

  public String port() {
    return address.substring(address.lastIndexOf(':') + 1);
  }

  /** With user and password. */
  public String url() {
    return "jdbc:%s://%s/%s?user=%s&password=%s".formatted(product, address, name, user, password);
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(
        url() + (product.equals("mysql") ? "&allowMultiQueries=true" : ""));
  }

  /** Runs statements, separated by semicolons, in one session. */
  public void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      boolean more = statement.execute(sql);
      while (more || statement.getUpdateCount() >= 0) {
        more = statement.getMoreResults();
      }
    }
  }

  /** The first value of a query. */
  public long number(String sql) throws SQLException {
    try (Connection connection = connect();
        ResultSet rows = connection.createStatement().executeQuery(sql)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  Database createSibling() throws SQLException {
    String sibling = "db" + NAMES.incrementAndGet();
    execute("CREATE DATABASE " + sibling);
    return new Database(product, address, sibling, user, password);
  }
}
