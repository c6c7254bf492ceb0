package io.icefold.bench.report;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What stands with every result. */
public final class Figures {
  private Figures() {}

  public static <T> double median(List<T> runs, ToDoubleFunction<T> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public static double megabytes(long bytes) {
    return bytes / 1e6;
  }

  public static String machine() throws IOException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.replaceFirst(".*: ", ""))
            .findFirst()
            .orElse(system.getArch());
    return "%d cores of %s, %d GiB, Java %s"
        .formatted(
            system.getAvailableProcessors(),
            processor,
            system.getTotalMemorySize() >> 30,
            System.getProperty("java.version"));
  }
}
