package io.icefold.bench.report;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Markdown table. */
public final class Markdown {
  private final StringBuilder text = new StringBuilder();

  /** The first column is text, the others are figures. */
  public Markdown(String... header) {
    row((Object[]) header);
    text.append("|---").append("|--:".repeat(header.length - 1)).append("|\n");
  }

  /** Numbers get separators and three significant digits; null is a dash. */
  public Markdown row(@Nullable Object... cells) {
    for (Object cell : cells) {
      text.append("| ").append(cell(cell)).append(' ');
    }
    text.append("|\n");
    return this;
  }

  static String cell(@Nullable Object value) {
    if (value instanceof Double number) {
      return String.format(
          Locale.ROOT,
          "%,." + (number >= 100 ? 0 : number >= 10 ? 1 : number >= 1 ? 2 : 3) + "f",
          number);
    }
    return value instanceof Number whole
        ? String.format(Locale.ROOT, "%,d", whole.longValue())
        : Objects.toString(value, "–");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
