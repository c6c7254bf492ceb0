package io.icefold.app.cli;

import static java.util.Objects.requireNonNull;

import io.icefold.app.inspect.Deployment;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that does one thing to the deployment that its first parameter describes. */
abstract class DeploymentCommand implements Runnable {
  @Mixin ConfigFile file = new ConfigFile();
  @Spec @Nullable CommandSpec spec;

  abstract void run(Deployment deployment, PrintWriter out);

  @Override
  public final void run() {
    try (Deployment deployment = new Deployment(file.load())) {
      run(deployment, requireNonNull(spec).commandLine().getOut());
    }
  }
}
