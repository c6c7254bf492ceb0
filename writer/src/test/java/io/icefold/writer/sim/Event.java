package io.icefold.writer.sim;

import io.icefold.commit.SourcePosition;
import io.icefold.writer.Change;
import org.jspecify.annotations.Nullable;

/**
 * One change in the source.
 *
 * @param number its true place among all changes, which no record shows
 * @param row the whole row, whatever the record shows of it
 * @param bodyUnchanged whether the record has a placeholder for the body
 */
record Event(
    int number,
    Change.Op op,
    @Nullable Row row,
    boolean bodyUnchanged,
    SourcePosition position,
    Shape shape) {
  boolean removes() {
    return op == Change.Op.DELETE || op == Change.Op.TOMBSTONE;
  }
}
