package io.icefold.columns;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Bytes that were fetched but make no sense. Unlike a failed fetch, retrying will not help. */
final class DamagedFileException extends IOException {
  private static final long serialVersionUID = 1;

  DamagedFileException(String reason) {
    super(reason);
  }

  DamagedFileException(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }
}
