package io.icefold.app.capture;

import io.icefold.common.IcefoldException;

/** MySQL's JDBC driver, which is under the GPL and therefore not part of the distribution. */
public final class MySqlDriver {
  private MySqlDriver() {}

  /** Throws {@link IcefoldException}, saying where it goes, unless the user has added it. */
  public static void require() {
    try {
      Class.forName("com.mysql.cj.jdbc.Driver");
    } catch (ClassNotFoundException e) {
      throw new IcefoldException(
          "MySQL needs its JDBC driver, which icefold does not ship because of its GPL licence. Copy"
              + " the jar of com.mysql:mysql-connector-j, from Maven Central or MySQL's downloads,"
              + " into the distribution's lib folder, or name it in ICEFOLD_CLASSPATH.",
          e);
    }
  }
}
