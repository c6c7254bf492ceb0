package io.icefold.ingest;

/**
 * The names that one topic's re-keying uses. They start with two underscores, which no topic
 * pattern catches.
 */
record RekeyTopics(String group, String source) {
  private String stem() {
    return "__icefold." + group.replaceAll("[^A-Za-z0-9._-]", "_") + "." + source;
  }

  /** The stage's own consumer group, and the start of its store's changelog's name. */
  String application() {
    return stem() + ".rekey";
  }

  /** The records, partitioned by the table's key. */
  String shuffled() {
    return stem() + ".shuffled";
  }

  /** The same without the changes that came too late. The table reads this one. */
  String output() {
    return stem() + ".rekeyed";
  }
}
