package io.icefold.app.console;

import io.icefold.app.console.Terminal.Style;
import java.time.Duration;
import java.util.List;

/** Shows how far long work has come, on a terminal only. */
public final class ProgressBar implements AutoCloseable {
  private static final long REDRAW_NANOS = 100_000_000;
  private static final int WIDTH = 24;

  private final String label;
  private final String unit;
  private final long started = System.nanoTime();
  private long drawn = started;

  /** The unit is a plural, such as "rows". */
  public ProgressBar(String label, String unit) {
    this.label = label;
    this.unit = unit;
  }

  public static String bar(double share, int width) {
    int full = (int) Math.round(Math.max(0, Math.min(1, share)) * width);
    return Style.CYAN.of("━".repeat(full)) + Style.DIM.of("─".repeat(width - full));
  }

  /** Cheap enough to call for every batch. A total of zero means that it is not known. */
  public synchronized void update(long done, long total) {
    long now = System.nanoTime();
    if (!Terminal.isInteractive() || now - drawn < REDRAW_NANOS) {
      return;
    }
    drawn = now;
    String amount =
        total > 0
            ? bar((double) done / total, WIDTH)
                + " "
                + Text.count(done)
                + " of "
                + Text.count(total)
            : Text.count(done);
    String elapsed = Text.roughly(Duration.ofNanos(now - started));
    Terminal.show(List.of(label + " " + amount + " " + unit + " " + Style.DIM.of(elapsed)));
  }

  @Override
  public void close() {
    Terminal.show(List.of());
  }
}
