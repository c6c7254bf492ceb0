package io.icefold.bench;

import io.icefold.bench.rig.ConfigText;
import io.icefold.bench.workload.Feed;
import io.icefold.bench.workload.Registry;
import io.icefold.bench.workload.Workload;
import io.icefold.common.IcefoldException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "produce",
    description = {
      "Fills new topics, and prints their icefold configuration.",
      "It ends with the digests that 'check' reads. For Avro, this command then stays, as the schema registry."
    })
final class Produce implements Callable<Integer> {
  @Option(names = "--bootstrap", required = true, description = "The broker, as HOST:PORT.")
  String bootstrap = "";

  @Option(
      names = "--topic",
      description = "The topic's and table's name; with several, their prefix.")
  String topic = "orders";

  @Mixin Workload workload = new Workload();

  @Override
  public Integer call() throws InterruptedException {
    if (!topic.matches("[A-Za-z]\\w*")) {
      throw new IcefoldException(
          "The topic also names a table, so use only letters, digits and underscores.");
    }
    try (Registry registry = new Registry()) {
      try (Feed feed = new Feed(workload, topic, bootstrap, registry)) {
        System.out.print(ConfigText.of(feed, bootstrap, "bench-" + topic, registry));
        feed.sendAll();
        feed.digests().forEach((table, digest) -> System.out.println(Check.line(table, digest)));
      }
      if (workload.format == Workload.Format.AVRO) {
        System.err.println("The topics are full. Serving their schemas until interrupted.");
        Thread.currentThread().join();
      }
    }
    return 0;
  }
}
