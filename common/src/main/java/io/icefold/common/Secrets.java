package io.icefold.common;

import java.util.regex.Pattern;

/** Keeps credentials out of text that a library wrote. */
public final class Secrets {
  private static final Pattern USER_INFO = Pattern.compile("(?<=://)[^/\\s]+@");
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?i)((?:password|pwd|secret|token|credential|signature|access[._-]?key)[\\w.-]{0,32} ?= ?)"
              + "(?:\"[^\"]*\"|'[^']*'|[^&\\s]+)");

  private Secrets() {}

  public static String mask(String text) {
    return ASSIGNMENT.matcher(USER_INFO.matcher(text).replaceAll("***@")).replaceAll("$1***");
  }
}
