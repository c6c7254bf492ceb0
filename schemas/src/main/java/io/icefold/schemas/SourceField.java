package io.icefold.schemas;

import org.jspecify.annotations.Nullable;

/**
 * A field as a record's schema declares it.
 *
 * @param defaultValue spelled as the record's values are
 */
public record SourceField(
    String name, SourceType type, boolean optional, @Nullable Object defaultValue) {

  /** A list's element, or a map's key or value. */
  public static SourceField part(String name, SourceType type) {
    return new SourceField(name, type, true, null);
  }
}
