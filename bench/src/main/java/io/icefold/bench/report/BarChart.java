package io.icefold.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;

/** Pairs of horizontal bars, as SVG that reads on a light or a dark page. */
public final class BarChart {
  private static final int LEFT = 300;
  private static final int LONGEST = 380;
  private static final int TOP = 64;
  private static final int PAIR = 40;

  private record Pair(String label, double ours, double theirs) {}

  private final List<Pair> pairs = new ArrayList<>();

  public void add(String label, double ours, double theirs) {
    pairs.add(new Pair(label, ours, theirs));
  }

  public String svg(String title, String ours, String theirs) {
    double most =
        pairs.stream().mapToDouble(pair -> Math.max(pair.ours, pair.theirs)).max().orElse(1);
    StringBuilder svg =
        new StringBuilder(
            """
            <svg xmlns="http://www.w3.org/2000/svg" width="800" height="%d" viewBox="0 0 800 %1$d" role="img">
            <title>%s</title>
            <style>text{font:13px system-ui,sans-serif;fill:#1f2328}.ours{fill:#1670c4}.theirs{fill:#a8b1ba}</style>
            <rect width="100%%" height="100%%" rx="6" fill="#fff"/>
            <text x="16" y="28" style="font-size:16px;font-weight:600">%2$s</text>
            """
                .formatted(TOP + PAIR * pairs.size() + 8, StringEscapeUtils.escapeXml10(title)));
    svg.append(bar("ours", LEFT, 38, 14, ours)).append(bar("theirs", LEFT + 100, 38, 14, theirs));
    int y = TOP;
    for (Pair pair : pairs) {
      String ratio = String.format(Locale.ROOT, " (%.1f×)", pair.ours / pair.theirs);
      svg.append(text(LEFT - 10, y + 19, "end", pair.label))
          .append(
              bar(
                  "ours",
                  LEFT,
                  y,
                  Math.round(LONGEST * pair.ours / most),
                  Markdown.cell(pair.ours) + ratio))
          .append(
              bar(
                  "theirs",
                  LEFT,
                  y + 15,
                  Math.round(LONGEST * pair.theirs / most),
                  Markdown.cell(pair.theirs)));
      y += PAIR;
    }
    return svg.append("</svg>\n").toString();
  }

  private static String bar(String style, int x, int y, long width, String label) {
    return "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"14\"/>"
            .formatted(style, x, y, width)
        + text(x + width + 6, y + 12, "start", label);
  }

  private static String text(long x, int y, String anchor, String text) {
    return "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n"
        .formatted(x, y, anchor, StringEscapeUtils.escapeXml10(text));
  }
}
