package io.icefold.ingest.decode;

/** A scanner met something that only the full parser may judge. */
final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1;

  Declined() {
    super(null, null, false, false);
  }
}
