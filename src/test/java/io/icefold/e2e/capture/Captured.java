package io.icefold.e2e.capture;

import io.icefold.e2e.Icefold;
import io.icefold.e2e.services.Database;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Configures a deployment to capture one database, with a table {@code lake.NAME} per topic. */
public final class Captured {
  private Captured() {}

  /** The database's name is the topic prefix. {@code more} are lines of the capture section. */
  public static Icefold configure(Icefold icefold, Database source, String... more) {
    List<String> connector =
        source.product().equals("mysql")
            ? List.of(
                "connector.class: io.debezium.connector.mysql.MySqlConnector",
                "database.include.list: " + source.name())
            : List.of(
                "connector.class: io.debezium.connector.postgresql.PostgresConnector",
                "database.dbname: " + source.name());
    return icefold.configure(
        """
        defaults:
          commit-interval: 1s
        tables:
          - topic-pattern: '%1$s\\.\\w+\\.(.+)'
            table: lake.$1
        capture:
          topic.prefix: %1$s
          database.hostname: %2$s
          database.port: %3$s
          database.user: %4$s
          database.password: %5$s
          %6$s
        """,
        source.name(),
        source.host(),
        source.port(),
        source.user(),
        source.password(),
        Stream.concat(connector.stream(), Stream.of(more)).collect(Collectors.joining("\n  ")));
  }
}
