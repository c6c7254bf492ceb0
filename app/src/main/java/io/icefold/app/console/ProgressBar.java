package io.icefold.app.console;

import io.icefold.app.console.Terminal.Style;
import java.time.Duration;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;

/** Shows how far long work has come, on a terminal only. */
public final class ProgressBar implements AutoCloseable {
  private static final long REDRAW_NANOS = 100_000_000;
  private static final long FOLLOW_MILLIS = 250;
  private static final int WIDTH = 24;

  private final String label;
  private final String unit;
  private final long started = System.nanoTime();
  private long drawn = started;
  private volatile boolean closed;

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
    if (closed || !Terminal.isInteractive() || now - drawn < REDRAW_NANOS) {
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

  /** Calls {@code refresh} several times a second until closed, for work that reports nothing. */
  public void follow(Runnable refresh) {
    if (Terminal.isInteractive()) {
      Timer timer = new Timer("icefold-progress", true);
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              if (closed) {
                timer.cancel();
              } else {
                refresh.run();
              }
            }
          },
          FOLLOW_MILLIS,
          FOLLOW_MILLIS);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    Terminal.show(List.of());
  }
}
