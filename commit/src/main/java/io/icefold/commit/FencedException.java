package io.icefold.commit;

/** The table has moved on in a way that voids the work at hand, which must start afresh. */
public final class FencedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public FencedException(String reason) {
    super(reason);
  }
}
