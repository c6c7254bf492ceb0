package io.icefold.ingest.decode;

/** Reads records of one shape straight into a row, or declines them. */
interface Scanner extends Before {
  /**
   * Reads a record, whose prefix is known, into a row that has been begun.
   *
   * @throws Declined or a converter's refusal, when the full parser must read it
   */
  void read(byte[] bytes, int from, int to, OpenRow row);
}
