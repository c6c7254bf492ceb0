package io.icefold.common;

import org.jspecify.annotations.Nullable;

/**
 * A fault that retrying will not cure. Its message is for an operator: it names the place, the
 * cause and the remedy, and holds neither secrets nor row values.
 */
public class IcefoldException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public IcefoldException(String message) {
    super(message);
  }

  public IcefoldException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
