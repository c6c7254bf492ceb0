package io.icefold.app.console;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text in aligned columns under a header. Columns of figures align right. */
public final class Grid {
  public static final String NULL = "NULL";

  private static final Pattern FIGURE = Pattern.compile("-|" + NULL + "|-?[\\d,.]+(%| \\w*B)?");

  /** A longer cell sticks out, rather than padding every other row to its size. */
  private static final int WIDEST = 80;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;
  private final boolean[] hasWords;

  public Grid(List<String> header) {
    widths = new int[header.size()];
    hasWords = new boolean[header.size()];
    add(header);
    Arrays.fill(hasWords, false);
  }

  public void add(List<String> cells) {
    List<String> row = cells.stream().map(Text::printable).toList();
    rows.add(row);
    for (int column = 0; column < widths.length; column++) {
      widths[column] = Math.max(widths[column], Math.min(WIDEST, width(row.get(column))));
      hasWords[column] = hasWords[column] || !FIGURE.matcher(row.get(column)).matches();
    }
  }

  /** The lines not taken yet. Columns never narrow, so a long listing can be printed in parts. */
  public List<String> drain() {
    List<String> lines = rows.stream().map(this::line).toList();
    rows.clear();
    return lines;
  }

  private String line(List<String> row) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < widths.length; column++) {
      String cell = row.get(column);
      String padding = " ".repeat(Math.max(0, widths[column] - width(cell)));
      line.append(hasWords[column] ? cell + padding : padding + cell).append("  ");
    }
    return line.toString().stripTrailing();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
