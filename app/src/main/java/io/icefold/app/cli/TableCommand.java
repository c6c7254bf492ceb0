package io.icefold.app.cli;

import org.apache.iceberg.catalog.TableIdentifier;
import picocli.CommandLine.Parameters;

/** A command whose second parameter is a table. */
abstract class TableCommand extends DeploymentCommand {
  @Parameters(
      index = "1",
      paramLabel = "TABLE",
      description = "NAMESPACE.TABLE, such as shop.orders.")
  TableIdentifier table = TableIdentifier.of("unset");
}
