package io.icefold.schemas;

/** What a column without a known type has held so far. Until a value decides, it is a string. */
public enum Undecided {
  NULLS,
  /** Nulls, and the text {@code {}}. */
  EMPTY_OBJECTS
}
