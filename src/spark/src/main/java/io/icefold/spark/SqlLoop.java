package io.icefold.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs each line of its input as a statement, and prints the rows and then an empty line. */
public final class SqlLoop {
  private SqlLoop() {}

  public static void main(String[] args) throws IOException {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.log.level", "ERROR")
            .config("spark.sql.shuffle.partitions", 2)
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .getOrCreate();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    for (String statement = in.readLine(); statement != null; statement = in.readLine()) {
      try {
        for (Row row : spark.sql(statement).collectAsList()) {
          out.println(row.mkString("|"));
        }
      } catch (Exception e) {
        out.println("ERROR " + e.toString().replace('\n', ' '));
      }
      out.println();
    }
    spark.stop();
  }
}
