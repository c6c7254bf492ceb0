package io.icefold.bench.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs a file of statements, one a line, on the default catalog of a warehouse folder. */
public final class Peer extends SparkListener {
  private final LongAdder rows = new LongAdder();

  private Peer() {}

  /**
   * WAREHOUSE FILE. For each statement it prints wall seconds, CPU seconds, rows read, bytes read
   * and the first row of the result.
   */
  public static void main(String[] args) throws Exception {
    SparkSession spark = session(args[0]);
    // Iceberg gets this cached instance too. An object store would have no checksum files.
    FileSystem disk = FileSystem.getLocal(spark.sparkContext().hadoopConfiguration());
    disk.setVerifyChecksum(false);
    disk.setWriteChecksum(false);
    Peer read = new Peer();
    spark.sparkContext().addSparkListener(read);
    for (String statement : Files.readAllLines(Path.of(args[1]))) {
      long bytes = bytesRead();
      long cpu = cpuNanos();
      long start = System.nanoTime();
      List<Row> result = spark.sql(statement).collectAsList();
      long wall = System.nanoTime() - start;
      spark.sparkContext().listenerBus().waitUntilEmpty();
      System.out.printf(
          "%f\t%f\t%d\t%d\t%s%n",
          wall / 1e9,
          (cpuNanos() - cpu) / 1e9,
          read.rows.sumThenReset(),
          bytesRead() - bytes,
          result.isEmpty() ? "" : result.get(0).mkString(" "));
    }
    System.exit(0);
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    if (task.taskMetrics() != null) {
      rows.add(task.taskMetrics().inputMetrics().recordsRead());
    }
  }

  /** By the whole process, since Spark does not count vectored reads. */
  private static long bytesRead() throws IOException {
    return Long.parseLong(
        Files.readAllLines(Path.of("/proc/self/io")).get(0).replace("rchar: ", ""));
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static SparkSession session(String warehouse) {
    return SparkSession.builder()
        .master("local[*]")
        .config(
            Map.<String, Object>of(
                "spark.driver.bindAddress",
                "127.0.0.1",
                "spark.driver.host",
                "127.0.0.1",
                "spark.ui.enabled",
                false,
                "spark.log.level",
                "ERROR",
                "spark.sql.shuffle.partitions",
                Runtime.getRuntime().availableProcessors(),
                "spark.sql.warehouse.dir",
                warehouse + "/spark",
                // Or a table without deletes would answer from its manifests.
                "spark.sql.iceberg.aggregate-push-down.enabled",
                false))
        .config(
            Map.<String, Object>of(
                "spark.sql.extensions",
                    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.defaultCatalog", "icefold",
                "spark.sql.catalog.icefold", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.icefold.type", "jdbc",
                "spark.sql.catalog.icefold.uri", "jdbc:sqlite:" + warehouse + "/catalog.db",
                "spark.sql.catalog.icefold.warehouse", warehouse))
        .getOrCreate();
  }
}
