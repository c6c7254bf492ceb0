package io.icefold.bench;

import io.icefold.bench.report.Figures;
import io.icefold.bench.rig.Rig;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that runs on a rig, and prints its result as Markdown. */
public abstract class RigCommand implements Callable<Integer> {
  @Mixin protected Rig.Options options = new Rig.Options();

  /** Returns whether the product met its goal. */
  protected abstract boolean run(Rig rig) throws IOException;

  @Override
  public Integer call() throws IOException {
    boolean met = Rig.run(options, this::run);
    System.out.println("Measured on " + Figures.machine() + ".");
    return met ? 0 : 1;
  }

  protected static boolean verdict(boolean met, String goal) {
    System.out.println((met ? "Met: " : "MISSED: ") + goal + ".");
    return met;
  }
}
