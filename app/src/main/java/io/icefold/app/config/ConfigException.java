package io.icefold.app.config;

import io.icefold.common.IcefoldException;

/** The configuration or the call is wrong, so the process exits with status 2. */
public final class ConfigException extends IcefoldException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    super(message);
  }
}
