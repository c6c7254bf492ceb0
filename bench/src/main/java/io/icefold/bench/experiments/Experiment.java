package io.icefold.bench.experiments;

import io.icefold.bench.RigCommand;
import io.icefold.bench.rig.Live;
import io.icefold.bench.workload.Workload;
import picocli.CommandLine.Option;

/** An experiment with workloads of its own, which shrink together. */
abstract class Experiment extends RigCommand {
  @Option(names = "--scale", description = "A share of the full size.")
  double scale = 1;

  Workload workload(String options) {
    return Workload.parse(options).scale(scale);
  }

  /** Sends that many events at once, and returns the seconds until all can be read. */
  static double burst(Live live, int events) {
    long start = System.nanoTime();
    live.sendUpTo(live.feed().events() + events, offsets -> {});
    return (System.nanoTime() - start) / 1e9;
  }
}
