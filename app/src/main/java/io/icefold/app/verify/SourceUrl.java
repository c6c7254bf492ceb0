package io.icefold.app.verify;

import io.icefold.app.capture.MySqlDriver;
import io.icefold.app.config.ConfigException;
import io.icefold.common.IcefoldException;
import io.icefold.common.Secrets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;

/** Where the source database is. A JDBC URL may hold a password, so no message ever shows it. */
public final class SourceUrl {
  public static final String PASSWORD_VARIABLE = "ICEFOLD_SOURCE_PASSWORD";

  /** The driver logs the URL that it cannot parse. Held here, since loggers are weakly kept. */
  private static final java.util.logging.Logger DRIVER_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  private final String url;
  private final @Nullable String password;
  private final Dialect dialect;

  /**
   * Checks the URL's form.
   *
   * @param password for a URL that has none
   * @throws ConfigException when it names no database that can be compared
   */
  public SourceUrl(String url, @Nullable String password) {
    this.url = url.strip();
    this.password = password;
    DRIVER_LOG.setLevel(Level.OFF);
    // Drivers take USER:PASSWORD@HOST apart in ways of their own, and then quote the pieces.
    boolean plain = !this.url.split("\\?", 2)[0].contains("@");
    if (plain && this.url.startsWith("jdbc:mysql:")) {
      dialect = Dialect.MYSQL;
    } else if (plain && this.url.startsWith("jdbc:postgresql:") && hasDriver(this.url)) {
      dialect = Dialect.POSTGRESQL;
    } else {
      throw new ConfigException(
          "--source must look like jdbc:postgresql://HOST:PORT/DATABASE?user=NAME or"
              + " jdbc:mysql://HOST:PORT/DATABASE?user=NAME. Put the password in "
              + PASSWORD_VARIABLE
              + ", or URL-encoded after &password=.");
    }
  }

  /** A driver declines a URL that it cannot parse. */
  private static boolean hasDriver(String url) {
    try {
      return DriverManager.getDriver(url) != null;
    } catch (SQLException e) {
      return false;
    }
  }

  Dialect dialect() {
    return dialect;
  }

  Connection connect() throws SQLException {
    if (dialect == Dialect.MYSQL) {
      MySqlDriver.require();
    }
    Properties settings = dialect.driverSettings();
    if (password != null) {
      settings.put("password", password);
    }
    return DriverManager.getConnection(url, settings);
  }

  /** Leaves out the cause, because a driver's exceptions may quote the URL. */
  IcefoldException failure(String action, SQLException cause, String remedy) {
    String reason = String.valueOf(cause.getMessage()).replace(url, "the URL");
    String firstLine = reason.lines().findFirst().orElse("").replaceFirst("\\.$", "");
    return new IcefoldException(
        "Cannot %s: %s. %s".formatted(action, Secrets.mask(firstLine), remedy));
  }
}
