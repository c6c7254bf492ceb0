package io.icefold.bench.chaos;

import io.icefold.app.demo.EmbeddedBroker;
import io.icefold.bench.RigCommand;
import io.icefold.bench.report.Markdown;
import io.icefold.bench.rig.Lake;
import io.icefold.bench.rig.Rig;
import io.icefold.bench.rig.Watcher;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Workload;
import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.util.JsonUtil;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "chaos",
    description =
        "Runs three instances on a live stream through faults, and checks the table. Needs MinIO or Docker.")
public final class Chaos extends RigCommand {
  static final String FREEZE = "SIGSTOP";

  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(10);
  private static final int LONGEST_FAULT_MILLIS = 15_000;
  private static final int RESUME_WITHIN_SECONDS = 60;

  @Option(
      names = "--faults",
      description = "For each delete mode. The stream goes on until the last is over.")
  int faults = 100;

  @Option(names = "--deletes", split = ",", description = "The delete modes, one after the other.")
  List<String> modes = List.of("equality", "position", "copy-on-write");

  @Mixin
  Workload workload = Workload.parse("--events 5000000 --rows 500000 --rate 3000 --partitions 6");

  private final int port = EmbeddedBroker.freePort();
  private final Markdown report =
      new Markdown("`deletes`, fault", "Times", "Mean s until commits resume", "Longest s");
  private double longest;

  @Override
  public Integer call() throws IOException {
    if (options.bootstrap != null || workload.tables != 1 || workload.rate == 0) {
      throw new IcefoldException(
          "chaos kills a broker of its own and paces one table: leave out --bootstrap, --tables and --rate 0.");
    }
    options.bootstrap = "127.0.0.1:" + port;
    return super.call();
  }

  @Override
  protected boolean run(Rig rig) throws IOException {
    workload.settings.putIfAbsent("commit-interval", "2s");
    try (RemoteLake remote =
            ServiceLoader.load(RemoteLake.Provider.class)
                .findFirst()
                .orElseThrow()
                .start(rig.folder());
        BrokerProcess broker = new BrokerProcess(rig.folder().resolve("kafka"), port)) {
      Map<String, Supplier<Runnable>> outside = new HashMap<>(remote.faults());
      outside.put(
          "broker restart",
          () -> {
            broker.close();
            return broker::restart;
          });
      Random random = new Random(workload.seed);
      for (String mode : modes) {
        workload.settings.put("deletes", mode);
        endure(rig, remote, outside, random)
            .forEach(
                (fault, waits) -> {
                  report.row(
                      mode + ", " + fault, waits.getCount(), waits.getAverage(), waits.getMax());
                  longest = Math.max(longest, waits.getMax());
                });
      }
    }
    System.out.println(report);
    return verdict(
        longest <= RESUME_WITHIN_SECONDS,
        "commits resume within " + RESUME_WITHIN_SECONDS + " seconds of each fault's end");
  }

  /** Returns the seconds until commits resumed, by fault. Throws unless the table is right. */
  private Map<String, DoubleSummaryStatistics> endure(
      Rig rig, RemoteLake remote, Map<String, Supplier<Runnable>> outside, Random random)
      throws IOException {
    Map<String, DoubleSummaryStatistics> waits = new TreeMap<>();
    try (Feed feed = rig.feed(workload)) {
      feed.sendSnapshot();
      Path config =
          rig.configure(
              feed, "catalog: " + JsonUtil.mapper().writeValueAsString(remote.settings()));
      Lake lake = new Lake(config, remote.catalog());
      try (Instances instances = new Instances(rig, lake)) {
        AtomicBoolean striking = new AtomicBoolean(true);
        CompletableFuture<Void> stream = feed.sendInBackground(striking::get);
        Watcher watcher = new Watcher(lake, feed.name(), instances::requireAlive);
        awaitCommits(watcher);
        Map<String, Supplier<Runnable>> kinds = new TreeMap<>(outside);
        kinds.putAll(instances.faults(random));
        List<Map.Entry<String, Supplier<Runnable>>> deck = new ArrayList<>(kinds.entrySet());
        for (int i = 0; i < faults; i++) {
          if (i % deck.size() == 0) {
            Collections.shuffle(deck, random);
          }
          Map.Entry<String, Supplier<Runnable>> fault = deck.get(i % deck.size());
          double seconds = strike(fault.getKey(), fault.getValue(), watcher, random);
          waits
              .computeIfAbsent(fault.getKey(), name -> new DoubleSummaryStatistics())
              .accept(seconds);
        }
        striking.set(false);
        stream.join();
        feed.sendInBackground(() -> feed.events() < workload.events).join();
        watcher.awaitEnd(feed);
      }
      lake.check(feed.digests());
      System.out.printf(
          "With `deletes: %s`, the table matches after %,d events and %d faults.%n",
          workload.settings.get("deletes"), feed.events(), faults);
    }
    return waits;
  }

  private double strike(String name, Supplier<Runnable> fault, Watcher watcher, Random random) {
    // Or every fault would begin just after a commit.
    pause(Duration.ofMillis(random.nextInt(3_000)));
    Duration length =
        Duration.ofMillis(random.nextInt(LONGEST_FAULT_MILLIS))
            .plus(name.equals(FREEZE) ? SESSION_TIMEOUT.plusSeconds(1) : Duration.ZERO);
    System.err.printf("%s %s for %.1f s", Instant.now(), name, length.toMillis() / 1e3);
    Runnable end = fault.get();
    pause(length);
    end.run();
    long ended = System.nanoTime();
    awaitCommits(watcher);
    double seconds = (System.nanoTime() - ended) / 1e9;
    System.err.printf("; commits resumed after %.1f s%n", seconds);
    return seconds;
  }

  /**
   * Returns once every Kafka partition has moved on, so that one healthy instance hides nothing.
   */
  private void awaitCommits(Watcher watcher) {
    Map<Integer, Long> before = watcher.offsets();
    watcher.await(
        Duration.ofMinutes(5),
        now ->
            IntStream.range(0, workload.partitions)
                .allMatch(
                    partition ->
                        now.getOrDefault(partition, 0L) > before.getOrDefault(partition, 0L)));
  }

  private static void pause(Duration time) {
    new CompletableFuture<Boolean>()
        .completeOnTimeout(true, time.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
