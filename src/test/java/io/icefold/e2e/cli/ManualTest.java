package io.icefold.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.app.cli.Main;
import io.icefold.app.config.Config;
import io.icefold.e2e.Icefold;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every configuration, command line and link in the manual is real. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("icefold.root"));
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^ *(?:\\w+=\\S+ )*(?:\\./|bin/)?icefold ([^#|>&\\n]+)");
  private static final Pattern WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md").map(ROOT::resolve), docs)
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  private static List<String> found(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<String> blocks(String language) throws IOException {
    List<String> blocks = new ArrayList<>();
    for (Path page : pages()) {
      found("(?s)```" + language + "\n(.*?)```", Files.readString(page))
          .forEach(block -> blocks.add(block.stripTrailing().stripIndent()));
    }
    return blocks;
  }

  /** Those that start with one of our sections; the manual also shows other tools' YAML. */
  static Stream<String> configurations() throws IOException {
    return blocks("yaml").stream()
        .filter(
            Pattern.compile("(?m)^(kafka|catalog|tables|defaults|capture|schema-registry|http):")
                .asPredicate());
  }

  /** From the pages, and from the examples of every --help. */
  static Stream<String> commandLines() throws IOException {
    Stream<String> examples =
        Stream.concat(
                Stream.of(Main.commandLine()),
                Main.commandLine().getSubcommands().values().stream())
            .map(command -> String.join("\n", command.getCommandSpec().usageMessage().footer()));
    return Stream.concat(blocks("sh").stream(), examples)
        .flatMap(block -> COMMAND.matcher(block.replace("\\\n", " ")).results())
        .map(match -> match.group(1).strip())
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("configurations")
  void aConfigurationLoads(String yaml, @TempDir Path folder) throws IOException {
    Map<String, String> environment = new HashMap<>();
    found("\\$\\{(\\w+)}", yaml).forEach(name -> environment.put(name, "value"));

    Config config =
        Config.load(Files.writeString(folder.resolve("icefold.yaml"), yaml), environment);

    assertThat(config.capture().isEmpty())
        .isNotEqualTo(yaml.lines().anyMatch(line -> line.startsWith("capture:")));
  }

  @ParameterizedTest
  @MethodSource("commandLines")
  void aCommandLineParses(String line) {
    String[] args =
        WORD.matcher(line)
            .results()
            .map(MatchResult::group)
            .map(word -> word.replaceAll("^['\"]|['\"]$", ""))
            .toArray(String[]::new);

    assertThat(Main.commandLine(args).parseArgs(args).errors()).isEmpty();
  }

  @Test
  void everyCommandIsInTheManualTheHelpAndTheCompletion() throws IOException {
    Set<String> commands = Main.commandLine().getSubcommands().keySet();

    assertThat(found("(?m)^## ([a-z]+)$", Files.readString(ROOT.resolve("docs/commands.md"))))
        .containsAll(commands);
    assertThat(Icefold.call("completion").expect(0).out())
        .contains(commands)
        .contains("--until-caught-up");
    for (String command : commands) {
      assertThat(Icefold.call(command, "--help").expect(0).out()).contains("Example");
    }
  }

  @Test
  void linksLeadToFiles() throws IOException {
    for (Path page : pages()) {
      assertThat(found("]\\((?!https?:)([^)#]+)", Files.readString(page)))
          .as(page.toString())
          .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
    }
  }
}
