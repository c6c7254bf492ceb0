package io.icefold.writer;

/** How far a batch's deletes are resolved before it commits. */
public enum DeleteMode {
  EQUALITY,
  POSITION,
  COPY_ON_WRITE
}
