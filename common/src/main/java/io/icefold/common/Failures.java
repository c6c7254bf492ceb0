package io.icefold.common;

import java.util.Objects;

/** Puts a library's exception into one line. */
public final class Failures {
  private Failures() {}

  public static Throwable rootCause(Throwable failure) {
    return failure.getCause() == null ? failure : rootCause(failure.getCause());
  }

  /** Our own message as it stands; for any other failure, a sentence from {@link #describe}. */
  public static String explain(Throwable failure) {
    return failure instanceof IcefoldException
        ? Secrets.mask(String.valueOf(failure.getMessage()))
        : describe(failure) + ".";
  }

  /** The innermost cause, which is the one that says what went wrong, without secrets. */
  public static String describe(Throwable failure) {
    Throwable cause = rootCause(failure);
    String message = Objects.toString(cause.getMessage(), "").strip().replaceFirst("\\.$", "");
    // These give only a path or a host as their message.
    boolean needsKind =
        message.isEmpty()
            || cause instanceof java.nio.file.FileSystemException
            || cause instanceof java.net.UnknownHostException
            || cause instanceof ClassNotFoundException;
    return Secrets.mask(
        needsKind ? (cause.getClass().getSimpleName() + " " + message).strip() : message);
  }
}
