package io.icefold.app.cli;

import io.icefold.app.config.ConfigException;
import io.icefold.app.inspect.Deployment;
import io.icefold.ingest.Route;
import io.icefold.ingest.TableAdmin;
import java.io.PrintWriter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "resume",
    header = "Let a stopped table go on past a record or a gap.",
    description =
        "The table records the decision, and shows as inexact until 'verify --source' finds no difference. Running instances notice it by themselves.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold resume icefold.yaml shop.orders --skip 2:1841",
      "  icefold resume icefold.yaml shop.orders --accept-gap"
    })
final class ResumeCommand extends TableCommand {
  private static final Pattern RECORD = Pattern.compile("(\\d{1,9}):(\\d{1,18})");

  static final class Decision {
    @Option(
        names = "--skip",
        paramLabel = "PARTITION:OFFSET",
        description = "Leave out the record at which the table stopped.")
    String skip = "";

    @Option(names = "--accept-gap", description = "Go on past records that retention removed.")
    boolean acceptGap;
  }

  @ArgGroup(multiplicity = "1")
  Decision decision = new Decision();

  @Override
  void run(Deployment deployment, PrintWriter out) {
    Matcher record = RECORD.matcher(decision.skip);
    if (!decision.acceptGap && !record.matches()) {
      throw new ConfigException(
          "--skip takes PARTITION:OFFSET, such as 2:1841, as the table's error gives them.");
    }
    Route route = deployment.route(table);
    TableAdmin admin = new TableAdmin(deployment.config().ingest(), deployment.catalog(), route);
    if (decision.acceptGap) {
      admin.acceptGap();
    } else {
      admin.skip(Integer.parseInt(record.group(1)), Long.parseLong(record.group(2)));
    }
    out.println(table + " may go on. It is inexact until 'verify --source' finds no difference.");
  }
}
