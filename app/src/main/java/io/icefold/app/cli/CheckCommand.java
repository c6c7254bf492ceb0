package io.icefold.app.cli;

import io.icefold.app.console.Text;
import io.icefold.app.inspect.Check;
import io.icefold.app.inspect.Deployment;
import io.icefold.common.IcefoldException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    header = "Try a configuration, and show the table that each topic would get.",
    description =
        "Reaches Kafka, the catalog and the storage, and decodes the first and last records of each topic. Changes nothing but one probe object, which it deletes.",
    footerHeading = "%nExample:%n",
    footer = "  icefold check icefold.yaml")
final class CheckCommand extends DeploymentCommand {
  @Override
  void run(Deployment deployment, PrintWriter out) {
    List<String> failures = new Check(deployment, out).run();
    if (!failures.isEmpty()) {
      throw new IcefoldException(
          Text.count(failures.size(), "check") + " failed. The first: " + failures.get(0));
    }
  }
}
