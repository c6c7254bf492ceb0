package io.icefold.e2e.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.app.http.StatusServer;
import io.icefold.e2e.IcefoldProcess;
import io.icefold.e2e.services.Programs;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import java.awt.Color;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Renders the page in Chromium. The screenshots stay in the module's target folder. */
class StatusPageTest {
  @TempDir Path folder;

  private record Page(String html, Color background) {}

  @Test
  void oneTableInLight() throws IOException {
    Page page = render("one-table", List.of(SampleTables.running("shop.orders")), "", false);

    assertThat(page.html())
        .contains(
            "<h2>shop.orders</h2>", "Healthy", "<b>1.23K</b>", "bound 33%", "bound 4", "56.0 MiB")
        .containsPattern("<nav[^>]* hidden")
        .doesNotContain("NaN", "undefined");
    assertThat(page.background().getRed()).isGreaterThan(200);
  }

  @Test
  void fiveHundredTablesInDarkWithHtmlThatStaysText() throws IOException {
    List<TableStatus> tables = new ArrayList<>();
    IntStream.range(1, 500).forEach(i -> tables.add(SampleTables.running("shop.table_" + i)));
    tables.add(SampleTables.stopped());

    Page page = render("many-tables", tables, "", true);

    assertThat(page.html())
        .contains(
            "<title>icefold</title>",
            "1 table needs attention",
            "<h2>shop.&lt;img src=x",
            "&lt;script&gt;document.title=2&lt;/script&gt;&lt;b&gt;x",
            "&lt;i&gt;2 commits")
        .doesNotContain("<img src=\"x\"", "<b>x", "<i>");
    assertThat(page.html().split("<a class=\"line ")).hasSize(1 + 500);
    assertThat(page.background().getRed()).isLessThan(50);
  }

  @Test
  void aLinkChoosesItsTable() throws IOException {
    String name = "shop.a&b #1%+ü";
    String link = "#" + URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");

    Page page =
        render(
            "chosen-table",
            List.of(SampleTables.stopped(), SampleTables.running(name)),
            link,
            false);

    assertThat(page.html()).contains("href=\"" + link + "\"", "<h2>shop.a&amp;b #1%+ü</h2>");
  }

  private Page render(String name, List<TableStatus> tables, String link, boolean dark)
      throws IOException {
    Path picture = Path.of(System.getProperty("icefold.scratch"), "status-" + name + ".png");
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.require("chromium").toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                "--user-data-dir=" + folder.resolve("profile"),
                "--blink-settings=preferredColorScheme=" + (dark ? 0 : 1),
                "--window-size=1360,900",
                "--virtual-time-budget=1500",
                "--dump-dom",
                "--screenshot=" + picture));
    if (Programs.isRoot()) {
      command.add("--no-sandbox");
    }
    try (StatusServer server =
        StatusServer.start(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            () -> tables,
            () -> new Ingest.Health(true, true, null))) {
      command.add(server.url() + link);
      try (IcefoldProcess chromium = new IcefoldProcess(folder, new ProcessBuilder(command))) {
        String html = chromium.finish().expect(0).out();
        return new Page(html, new Color(ImageIO.read(picture.toFile()).getRGB(2, 2)));
      }
    }
  }
}
