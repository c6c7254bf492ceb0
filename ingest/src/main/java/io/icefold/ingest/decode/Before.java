package io.icefold.ingest.decode;

/** The row as it was before the change that was read last. */
interface Before {
  boolean hasBefore();

  /** Reads it into a row that has been begun. */
  void readBefore(OpenRow row);
}
