package io.icefold.app.console;

import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Standard error, where a few live lines stay below the scrolling log. The launcher says whether it
 * is a terminal, since Java cannot tell; when it is not, the live lines are never drawn.
 */
public final class Terminal {
  private static final boolean INTERACTIVE = Boolean.getBoolean("icefold.terminal");
  private static final boolean COLORED =
      INTERACTIVE && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();

  private static List<String> live = List.of();

  /** The few styles in use, by their ANSI code. */
  public enum Style {
    BOLD(1),
    DIM(2),
    GREEN(32),
    YELLOW(33),
    CYAN(36);

    private final int code;

    Style(int code) {
      this.code = code;
    }

    public String of(String text) {
      return COLORED ? "\033[" + code + "m" + text + "\033[0m" : text;
    }
  }

  private Terminal() {}

  public static boolean isInteractive() {
    return INTERACTIVE;
  }

  /** Replaces the live lines; none removes them. */
  public static synchronized void show(List<String> lines) {
    if (INTERACTIVE) {
      draw("", lines);
    }
  }

  /** Writes a line of progress that stays. */
  public static void print(String line) {
    log(line + "\n");
  }

  /** Writes whole lines above the live ones. */
  static synchronized void log(String text) {
    draw(text, live);
  }

  private static void draw(String above, List<String> lines) {
    StringBuilder frame = new StringBuilder();
    if (!live.isEmpty()) {
      frame.append("\r\033[").append(live.size()).append("A\033[J");
    }
    frame.append(above);
    // With wrapping off, a narrow window cuts a line short, and the count of lines stays right.
    lines.forEach(line -> frame.append("\033[?7l").append(line).append("\033[?7h\n"));
    live = lines;
    byte[] bytes = frame.toString().getBytes(StandardCharsets.UTF_8);
    System.err.write(bytes, 0, bytes.length);
    System.err.flush();
  }
}
