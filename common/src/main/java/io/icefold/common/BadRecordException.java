package io.icefold.common;

/**
 * One record cannot be used, while its neighbours may be sound, so it may be dead-lettered. The
 * message gives cause and remedy; the writer adds topic, partition and offset.
 */
public final class BadRecordException extends IcefoldException {
  private static final long serialVersionUID = 1;

  public BadRecordException(String message) {
    super(message);
  }
}
