package io.icefold.app.config;

import io.icefold.common.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A configuration file, with the folder and the environment that its values refer to. */
record YamlFile(Path path, Map<String, String> environment) {
  private static final int MAX_MEGABYTES = 16;
  private static final int MAX_ALIASES = 100_000;
  private static final Pattern VARIABLE =
      Pattern.compile("\\$(\\$)?\\{([A-Za-z_]\\w*)(?::-([^}]*))?}");

  /** Parses the file into nodes, which keep every value as it was typed and know its line. */
  Setting root() {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setCodePointLimit(MAX_MEGABYTES << 20)
            .setMaxAliasesForCollections(MAX_ALIASES)
            .build();
    try (InputStream in = Files.newInputStream(path)) {
      Node root =
          new Compose(settings)
              .composeInputStream(in)
              .orElseThrow(() -> error("the file is empty. It needs 'kafka' and 'tables'."));
      return new Setting(this, "", 1, root);
    } catch (NoSuchFileException e) {
      throw error("no such file.");
    } catch (AccessDeniedException e) {
      throw error("this user may not read the file.");
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e);
    } catch (IOException | YamlEngineException e) {
      if (e.getCause() instanceof CharacterCodingException) {
        throw error("the file is not UTF-8 text. Save it as UTF-8.");
      }
      throw error("cannot be read as a YAML file: " + Failures.describe(e));
    }
  }

  /** Replaces {@code ${NAME}} and {@code ${NAME:-default}}; {@code $${NAME}} escapes. */
  String expand(String text, Setting at) {
    return VARIABLE
        .matcher(text)
        .replaceAll(
            match -> {
              if (match.group(1) != null) {
                return Matcher.quoteReplacement(match.group().substring(1));
              }
              String value = environment.get(match.group(2));
              if (match.group(3) != null && (value == null || value.isEmpty())) {
                value = match.group(3);
              }
              if (value == null) {
                throw at.error(
                    """
                    needs the environment variable %1$s, which is not set. Set it, give a default \
                    as in ${%1$s:-value}, or write $${%1$s} to keep the text."""
                        .formatted(match.group(2)));
              }
              return Matcher.quoteReplacement(value);
            });
  }

  /** The absolute form of a path that the file gives. */
  Path resolve(String location) {
    if (location.startsWith("~/")) {
      return Path.of(System.getProperty("user.home"), location.substring(2)).normalize();
    }
    return path.toAbsolutePath().resolveSibling(location).normalize();
  }

  ConfigException error(String problem) {
    return new ConfigException(path + ": " + problem);
  }

  ConfigException error(int line, String problem) {
    return new ConfigException(path + ", line " + line + ": " + problem);
  }

  /** The parser's own message shows the line's text, which may be a password. */
  private ConfigException syntaxError(MarkedYamlEngineException e) {
    String problem = e.getProblem().replaceFirst("(undefined (alias|tag handle)).*", "$1");
    int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
    int start = e.getContextMark().map(mark -> mark.getLine() + 1).orElse(line);
    String context = start == line ? "" : " (" + e.getContext() + " from line " + start + ")";
    String remedy;
    if (problem.contains("TAB")) {
      remedy = "Indent with spaces, not tabs.";
    } else if (e.getProblemMark().stream()
        .flatMapToInt(mark -> IntStream.of(mark.getBuffer()))
        .anyMatch(c -> c == '\u00a0')) {
      remedy =
          "There is a non-breaking space near it, as text from a web page has. Retype the spaces.";
    } else if (problem.contains("escape") || String.valueOf(e.getContext()).contains("double-q")) {
      remedy = "Close every quote, and put a value that has backslashes in 'single quotes'.";
    } else if (problem.contains("another document")) {
      remedy = "Remove the '---': the file is one document.";
    } else {
      remedy =
          "Check the indentation and the space after each colon, and put a value that has"
              + " any of : { } [ ] , * & ! @ % in 'single quotes'.";
    }
    return error(line, "not valid YAML: " + problem.strip() + context + ". " + remedy);
  }
}
