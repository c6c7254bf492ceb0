package io.icefold.app.cli;

import io.icefold.app.catalog.Catalogs;
import io.icefold.app.config.ConfigException;
import io.icefold.app.config.Names;
import io.icefold.app.console.Logging;
import io.icefold.app.console.Terminal;
import io.icefold.app.console.Text;
import io.icefold.common.Failures;
import io.icefold.common.IcefoldException;
import io.icefold.common.Secrets;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Exit status: 0 done, 1 failed, 2 wrong call or wrong configuration. */
@Command(
    name = "icefold",
    description = "Keeps Apache Iceberg tables in step with a database, and compacts as it goes.",
    synopsisSubcommandLabel = "COMMAND",
    abbreviateSynopsis = true,
    footerHeading = "%nExamples:%n",
    footer = {
      "  icefold demo --seconds 20",
      "  icefold check icefold.yaml",
      "  icefold run icefold.yaml",
      "  icefold scan icefold.yaml shop.orders --limit 10",
      "",
      "'icefold COMMAND --help' explains a command.",
      "Exit status: 0 done, 1 failed, 2 wrong call or wrong configuration."
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          CheckCommand.class,
          RunCommand.class,
          StatusCommand.class,
          ScanCommand.class,
          CompactCommand.class,
          VerifyCommand.class,
          ResyncCommand.class,
          ResumeCommand.class,
          CaptureCommand.class,
          CompletionCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      defaultValue = "${env:ICEFOLD_LOG_FORMAT:-text}",
      scope = ScopeType.INHERIT,
      description = "Default: ICEFOLD_LOG_FORMAT, or text.")
  Logging.Format logFormat = Logging.Format.TEXT;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      defaultValue = "${env:ICEFOLD_LOG_LEVEL:-info}",
      scope = ScopeType.INHERIT,
      description = "error, warn, info or debug. Default: ICEFOLD_LOG_LEVEL, or info.")
  Logging.Verbosity logLevel = Logging.Verbosity.INFO;

  public static void main(String[] args) {
    // Some libraries change the case of their own keywords in the default locale.
    Locale.setDefault(Locale.ROOT);
    // Without this, the libraries' threads would keep a broken process alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              LoggerFactory.getLogger(Main.class).error("icefold cannot go on", error);
              System.exit(ExitCode.SOFTWARE);
            });
    System.exit(run(args, writer(FileDescriptor.out), writer(FileDescriptor.err)));
  }

  /** Runs a command in this process. Logs go to {@link System#err}, not to {@code err}. */
  public static int run(String[] args, PrintWriter out, PrintWriter err) {
    try {
      return commandLine(args).setOut(out).setErr(err).execute(args);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** The parser for these arguments. */
  public static CommandLine commandLine(String... args) {
    Main main = new Main();
    CommandLine line = new CommandLine(main);
    // Building a command's model takes reflection, so only help and completion get them all.
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(command -> command != CompletionCommand.class)
            .filter(
                command ->
                    args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    line.getCommandSpec()
        .version(
            "icefold "
                + Objects.toString(
                    Main.class.getPackage().getImplementationVersion(), "(unpackaged)"));
    return line.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(
            TableIdentifier.class,
            name ->
                Names.table(name).orElseThrow(() -> new TypeConversionException(Names.TABLE_FORM)))
        .setExecutionStrategy(main::execute)
        .setParameterExceptionHandler((e, arguments) -> wrongCall(e))
        .setExecutionExceptionHandler((e, command, parsed) -> main.failed(e, command.getErr()));
  }

  private int execute(ParseResult parsed) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) {
      return helped;
    }
    if (!parsed.hasSubcommand()) {
      CommandLine line = parsed.commandSpec().commandLine();
      line.usage(line.getErr());
      return ExitCode.USAGE;
    }
    Logging.configure(logFormat, logLevel);
    return new CommandLine.RunLast().execute(parsed);
  }

  private static int wrongCall(ParameterException e) {
    PrintWriter err = e.getCommandLine().getErr();
    err.println("icefold: " + Secrets.mask(String.valueOf(e.getMessage())));
    if (e instanceof UnmatchedArgumentException unmatched) {
      String word = unmatched.getUnmatched().get(0);
      CommandSpec command = e.getCommandLine().getCommandSpec();
      Set<String> choices =
          word.startsWith("-") ? command.optionsMap().keySet() : command.subcommands().keySet();
      if (!choices.isEmpty()) {
        err.println("Did you mean '" + Text.nearest(word, choices) + "'?");
      }
    }
    err.println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  private int failed(Exception e, PrintWriter err) {
    Terminal.show(List.of());
    Logger log = LoggerFactory.getLogger(Main.class);
    log.debug("The command failed", e);
    boolean worded = e instanceof IcefoldException || e instanceof Catalogs.UnavailableException;
    String message =
        Failures.explain(e) + (worded ? "" : " '--log-level debug' shows where this happened.");
    if (logFormat == Logging.Format.JSON) {
      log.error(message);
    } else {
      err.println("icefold: " + message);
    }
    return e instanceof ConfigException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, StandardCharsets.UTF_8);
  }
}
