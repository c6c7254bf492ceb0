package io.icefold.schemas;

/** A JSON number that is not a long, kept as it was spelled so that no digit is lost. */
public record JsonNumber(String text) {
  boolean isWhole() {
    return text.chars().allMatch(c -> c == '-' || (c >= '0' && c <= '9'));
  }
}
