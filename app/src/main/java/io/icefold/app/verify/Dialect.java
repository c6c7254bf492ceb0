package io.icefold.app.verify;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** What differs between the databases that can be a source. */
@SuppressWarnings("ImmutableEnumChecker") // Its collections are unmodifiable.
enum Dialect {
  POSTGRESQL(
      "\"",
      "udt_name",
      // A filtered read would look like missing rows; this way it fails instead.
      List.of(
          "SET row_security = off",
          "SET TimeZone = 'UTC'",
          "SET IntervalStyle = iso_8601",
          "SET extra_float_digits = 3"),
      // Every value as the server's own text, and every parameter typed by its column.
      Map.of(
          "binaryTransfer",
          "false",
          "stringtype",
          "unspecified",
          "ApplicationName",
          "icefold verify",
          "logServerErrorDetail",
          "false")) {
    @Override
    Kind kind(String type) {
      return switch (type) {
        case "bool", "int2", "int4", "int8", "oid", "numeric", "money" -> Kind.NUMBER;
        case "float4" -> Kind.FLOAT;
        case "float8" -> Kind.DOUBLE;
        case "bytea" -> Kind.BYTES;
        case "bit" -> Kind.BITS;
        case "varbit" -> Kind.VARYING_BITS;
        case "date" -> Kind.DATE;
        case "time", "timetz" -> Kind.TIME;
        case "timestamp", "timestamptz" -> Kind.TIMESTAMP;
        case "interval" -> Kind.INTERVAL;
        case "hstore" -> Kind.HSTORE;
        case "point" -> Kind.POINT;
        default -> Kind.TEXT;
      };
    }

    @Override
    String select(SourceColumn column) {
      String cast = column.array() ? "::numeric[]" : "::numeric";
      return quote(column.name()) + (column.type().equals("money") ? cast : "");
    }

    @Override
    String parameter(SourceColumn column) {
      return switch (column.type()) {
        case "bytea" -> "decode(?, 'hex')";
        case "money" -> "?::numeric::money";
        default -> "?";
      };
    }
  },

  MYSQL(
      "`",
      "data_type",
      List.of("SET time_zone = '+00:00'", "SET net_write_timeout = 600"),
      Map.of("connectTimeout", "10000")) {
    @Override
    Kind kind(String type) {
      return switch (type) {
        case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> Kind.NUMBER;
        case "float" -> Kind.FLOAT;
        case "double" -> Kind.DOUBLE;
        case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Kind.BYTES;
        case "bit" -> Kind.BITS;
        case "date" -> Kind.DATE;
        case "time" -> Kind.TIME;
        case "datetime", "timestamp" -> Kind.TIMESTAMP;
        case "json" -> Kind.JSON;
        default -> Kind.TEXT;
      };
    }

    @Override
    String select(SourceColumn column) {
      String name = quote(column.name());
      // The casts keep the driver from interpreting values, and from refusing zero dates.
      return switch (kind(column.type())) {
        case TEXT, BYTES, JSON -> name;
        case BITS -> "BIN(" + name + ")";
        // By itself a FLOAT is printed with six digits only, and a cast may cut a DOUBLE short.
        case FLOAT, DOUBLE -> name + " * 1e0";
        default -> "CAST(" + name + " AS CHAR)";
      };
    }

    @Override
    String parameter(SourceColumn column) {
      return kind(column.type()) == Kind.BYTES ? "UNHEX(?)" : "?";
    }
  };

  private final String quote;
  private final String typeField;
  private final List<String> sessionSetup;
  private final Map<String, String> driverSettings;

  Dialect(
      String quote,
      String typeField,
      List<String> sessionSetup,
      Map<String, String> driverSettings) {
    this.quote = quote;
    this.typeField = typeField;
    this.sessionSetup = sessionSetup;
    this.driverSettings = driverSettings;
  }

  abstract Kind kind(String type);

  /** The expression that reads a column. */
  abstract String select(SourceColumn column);

  /** The expression that turns a key, as {@link Kind#spell} gives it, into the column's type. */
  abstract String parameter(SourceColumn column);

  String quote(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Takes schema and table; gives each column's name, type, digits of a second and SQL type. */
  String columnsQuery() {
    return "SELECT column_name, "
        + typeField
        + ", datetime_precision, data_type FROM information_schema.columns"
        + " WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position";
  }

  Properties driverSettings() {
    Properties settings = new Properties();
    settings.putAll(driverSettings);
    return settings;
  }

  void setUp(Statement session) throws SQLException {
    for (String setting : sessionSetup) {
      session.execute(setting);
    }
  }
}
