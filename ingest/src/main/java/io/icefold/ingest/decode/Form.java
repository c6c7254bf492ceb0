package io.icefold.ingest.decode;

import io.icefold.writer.Change.Op;
import org.jspecify.annotations.Nullable;

/** What a scanner's records are. */
enum Form {
  ENVELOPE,
  FLAT,
  KEY;

  /** Declines an envelope that is anything but an ordinary change of a row. */
  static void requireWhole(@Nullable Op op, boolean hasBefore, boolean hasAfter) {
    boolean whole =
        op == Op.DELETE
            ? hasBefore && !hasAfter
            : hasAfter && (op == Op.UPDATE || op == Op.CREATE || op == Op.READ);
    if (!whole) {
      throw new Declined();
    }
  }
}
