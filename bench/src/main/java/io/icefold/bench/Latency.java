package io.icefold.bench;

import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Child;
import io.icefold.bench.rig.Live;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "latency",
    description = "Times each change from its sending until a snapshot has it.")
final class Latency extends RigCommand {
  private record Sighting(long millis, Map<Integer, Long> offsets) {}

  private record Sent(int partition, long offset, long millis) {}

  @Mixin Workload workload = Workload.parse("--rows 1000000 --events 3400000 --rate 20000");

  @Override
  protected boolean run(Rig rig) throws IOException {
    workload.settings.putIfAbsent("commit-interval", "1s");
    Queue<Sent> sent = new ConcurrentLinkedQueue<>();
    List<Sighting> seen = new ArrayList<>();
    Child.Cost cost;
    try (Live live = new Live(rig, workload)) {
      live.feed()
          .listen(
              record ->
                  sent.add(new Sent(record.partition(), record.offset(), record.timestamp())));
      live.sendUpTo(
          workload.events, offsets -> seen.add(new Sighting(System.currentTimeMillis(), offsets)));
      cost = live.finish();
    }
    int[] next = new int[workload.partitions];
    double[] seconds = new double[sent.size()];
    int count = 0;
    for (Sent record : sent) {
      while (seen.get(next[record.partition]).offsets.getOrDefault(record.partition, 0L)
          <= record.offset) {
        next[record.partition]++;
      }
      seconds[count++] = (seen.get(next[record.partition]).millis - record.millis) / 1e3;
    }
    Arrays.sort(seconds);
    double p99 = seconds[(int) (count * 0.99)];
    long span = sent.stream().mapToLong(Sent::millis).max().orElseThrow() - sent.element().millis;
    System.out.println(
        new Markdown(
                "Commit interval",
                "Changes a second",
                "Median s",
                "99% s",
                "Longest s",
                "icefold CPU s")
            .row(
                workload.settings.get("commit-interval"),
                (workload.events - workload.snapshotRows()) * 1e3 / span,
                seconds[count / 2],
                p99,
                seconds[count - 1],
                cost.cpu()));
    return verdict(p99 <= 2, "99% of changes can be read within 2 seconds");
  }
}
