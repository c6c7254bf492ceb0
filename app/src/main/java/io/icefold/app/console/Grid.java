package io.icefold.app.console;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text in aligned columns, the first of them a header. Columns of figures align right. */
public final class Grid {
  private static final Pattern FIGURE = Pattern.compile("-|-?[\\d,.]+(%| \\w*B)?");

  private final List<List<String>> rows = new ArrayList<>();

  public Grid(List<String> header) {
    add(header);
  }

  public void add(List<String> cells) {
    rows.add(cells.stream().map(Text::printable).toList());
  }

  public List<String> lines() {
    List<StringBuilder> lines = rows.stream().map(row -> new StringBuilder()).toList();
    for (int column = 0; column < rows.get(0).size(); column++) {
      int index = column;
      List<String> cells = rows.stream().map(row -> row.get(index)).toList();
      int width = cells.stream().mapToInt(Grid::width).max().orElse(0);
      boolean right =
          cells.size() > 1 && cells.stream().skip(1).allMatch(FIGURE.asMatchPredicate());
      for (int row = 0; row < cells.size(); row++) {
        String cell = cells.get(row);
        String padding = " ".repeat(width - width(cell));
        lines.get(row).append(right ? padding + cell : cell + padding).append("  ");
      }
    }
    return lines.stream().map(line -> line.toString().stripTrailing()).toList();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
