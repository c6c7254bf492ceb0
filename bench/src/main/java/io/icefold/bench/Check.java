package io.icefold.bench;

import io.icefold.bench.rig.Lake;
import io.icefold.bench.workload.Digest;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = "Compares tables, as Iceberg's reader sees them, with their digests.")
final class Check implements Callable<Integer> {
  private static final Pattern LINE = Pattern.compile("(?m)^# digest (\\w+) (\\d+) (-?\\d+)$");

  @Parameters(paramLabel = "CONFIG", description = "What 'produce' printed.")
  Path config = Path.of("");

  static String line(String table, Digest digest) {
    return "# digest " + table + " " + digest.rows() + " " + digest.sum();
  }

  @Override
  public Integer call() throws IOException {
    Map<String, Digest> digests = new LinkedHashMap<>();
    LINE.matcher(Files.readString(config))
        .results()
        .forEach(
            line ->
                digests.put(
                    line.group(1),
                    new Digest(Long.parseLong(line.group(2)), Long.parseLong(line.group(3)))));
    if (digests.isEmpty()) {
      throw new IcefoldException(
          config + " has no digest. 'produce' prints them when it has sent every event.");
    }
    try (Lake lake = new Lake(config)) {
      lake.check(digests);
    }
    long rows = digests.values().stream().mapToLong(Digest::rows).sum();
    System.out.printf("MATCH: %,d rows in %d table(s)%n", rows, digests.size());
    return 0;
  }
}
