package io.icefold.writer.sim;

import org.jspecify.annotations.Nullable;

/** A row of the source table. {@link Shape} says how it looks in columns. */
record Row(int key, String status, int amount, String body, @Nullable String note, String region) {
  static final String DEFAULT_REGION = "eu";

  static Row of(int key, String status, int amount) {
    return new Row(key, status, amount, "body of " + key, null, DEFAULT_REGION);
  }

  Row withKey(int newKey) {
    return new Row(newKey, status, amount, body, note, region);
  }

  Row withBody(String newBody) {
    return new Row(key, status, amount, newBody, note, region);
  }
}
