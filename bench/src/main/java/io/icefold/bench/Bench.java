package io.icefold.bench;

import io.icefold.app.console.Logging;
import io.icefold.common.IcefoldException;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code bench/run}. */
@Command(
    name = "bench/run",
    description = "Measures icefold; bench/README.md describes each command.",
    scope = CommandLine.ScopeType.INHERIT,
    showDefaultValues = true,
    subcommands = {Matrix.class, Produce.class, Check.class, Broker.class})
public final class Bench {
  @CommandLine.Option(
      names = "--help",
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Bench() {}

  /** {@code more} are commands from outside this source tree. */
  public static int run(String[] args, Object... more) {
    Logging.configure(Logging.Format.TEXT, Logging.Verbosity.ERROR);
    CommandLine commands = new CommandLine(new Bench());
    Stream.of(more).forEach(commands::addSubcommand);
    return commands
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setAllowOptionsAsOptionParameters(true)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              if (!(failure instanceof IcefoldException)) {
                throw failure;
              }
              command.getErr().println(failure.getMessage());
              return 1;
            })
        .execute(args);
  }

  public static void main(String[] args) {
    System.exit(run(args));
  }
}
