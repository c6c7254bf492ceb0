package io.icefold.app.cli;

import io.icefold.app.config.ConfigException;
import io.icefold.app.config.Durations;
import io.icefold.app.console.Text;
import io.icefold.app.inspect.Deployment;
import io.icefold.app.verify.Findings;
import io.icefold.app.verify.Source;
import io.icefold.app.verify.SourceUrl;
import io.icefold.app.verify.Verification;
import io.icefold.common.IcefoldException;
import io.icefold.ingest.Route;
import io.icefold.ingest.TableAdmin;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    header = "Check a table, and compare it with its source.",
    description =
        "Checks that the table's files exist and its keys are unique. With --source it also"
            + " compares every row with the database's, and lists the keys and columns that differ.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold verify icefold.yaml shop.orders",
      "  icefold verify icefold.yaml shop.orders \\",
      "    --source 'jdbc:postgresql://localhost/shop?user=icefold'"
    })
final class VerifyCommand extends TableCommand {
  @Option(
      names = "--source",
      paramLabel = "JDBC_URL",
      description =
          "PostgreSQL or MySQL. The password may be in " + SourceUrl.PASSWORD_VARIABLE + ".")
  @Nullable String url;

  @Option(
      names = "--source-table",
      paramLabel = "SCHEMA.TABLE",
      description = "Default: the table that the topic is named after.")
  @Nullable String sourceTable;

  @Option(
      names = "--ignore-column",
      paramLabel = "NAME",
      description = "Leave a column out. May be repeated.")
  Set<String> ignoredColumns = new HashSet<>();

  @Option(
      names = "--settle",
      paramLabel = "DURATION",
      description = "How long the connector gets to send a change. Default: 5s.")
  String settle = "5s";

  @Option(names = "--limit", paramLabel = "N", description = "List at most N cases. Default: 100.")
  int limit = 100;

  @Override
  void run(Deployment deployment, PrintWriter out) {
    if (limit < 0) {
      throw new ConfigException("--limit cannot be negative.");
    }
    if (url == null && (sourceTable != null || !ignoredColumns.isEmpty())) {
      throw new ConfigException("--source-table and --ignore-column go with --source.");
    }
    Source source = url == null ? null : source(deployment, url);
    Findings findings = Verification.of(deployment.table(table), source, limit);
    findings.lines().forEach(line -> out.println(Text.printable(line)));
    if (!findings.isClean()) {
      throw new IcefoldException(table + " failed the verification.");
    }
    out.println(
        table
            + (findings.isExact() ? " equals its source." : " is sound in all that was checked."));
    if (findings.isExact()) {
      deployment
          .knownRoute(table)
          .ifPresent(
              route ->
                  new TableAdmin(deployment.config().ingest(), deployment.catalog(), route)
                      .markExact());
    }
  }

  private Source source(Deployment deployment, String jdbcUrl) {
    SourceUrl address = new SourceUrl(jdbcUrl, System.getenv(SourceUrl.PASSWORD_VARIABLE));
    Duration wait =
        Durations.parse(settle)
            .orElseThrow(
                () -> new ConfigException("--settle takes a length of time, such as 30s."));
    Optional<Route> route = deployment.knownRoute(table);
    return new Source(
        address,
        sourceTable == null && route.isEmpty() ? table.name() : sourceTable,
        route.map(Route::topic).orElse(""),
        route.map(Route::settings).orElse(deployment.config().defaults()),
        ignoredColumns,
        wait,
        deployment.config().kafka());
  }
}
