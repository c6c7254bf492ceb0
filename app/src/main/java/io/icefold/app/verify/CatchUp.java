package io.icefold.app.verify;

import org.jspecify.annotations.Nullable;

/** Waits until the table holds what the source held when the wait began. */
@FunctionalInterface
interface CatchUp {
  /**
   * What the wait saw.
   *
   * @param busy whether records arrived meanwhile
   * @param problem why the table may still be behind, or null when it has caught up
   */
  record Outcome(boolean busy, @Nullable String problem) {}

  /** Leaves the table refreshed. */
  Outcome await() throws InterruptedException;
}
