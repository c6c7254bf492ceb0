package io.icefold.writer;

import java.time.Instant;

/** Where a table that has no progress record starts reading. */
public sealed interface StartFrom {
  /** The oldest record that the topic still has. */
  record Earliest() implements StartFrom {}

  /** The first record at or after this time. */
  record Timestamp(Instant time) implements StartFrom {}

  /** The offsets that another consumer group committed. */
  record Group(String name) implements StartFrom {}
}
