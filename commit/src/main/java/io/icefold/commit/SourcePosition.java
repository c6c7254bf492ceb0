package io.icefold.commit;

/**
 * A place in the source database's log, and when the change there was made.
 *
 * @param major negative when the source does not know it
 */
public record SourcePosition(long major, long minor, long micros) {
  public static final SourcePosition NONE = new SourcePosition(-1, -1, -1);

  public boolean isKnown() {
    return minor >= 0;
  }

  /** Orders by log position alone. */
  public static int compare(long major, long minor, long otherMajor, long otherMinor) {
    // PostgreSQL's first transaction after a fresh start names no earlier commit. A change that
    // lies past all of the other position is later all the same.
    if (major < 0 && otherMajor >= 0) {
      return minor > Math.max(otherMajor, otherMinor) ? 1 : -1;
    }
    if (otherMajor < 0 && major >= 0) {
      return otherMinor > Math.max(major, minor) ? -1 : 1;
    }
    return major != otherMajor ? Long.compare(major, otherMajor) : Long.compare(minor, otherMinor);
  }

  /** Positions start again after a failover, so a lower one is earlier only if its time agrees. */
  public boolean isBefore(SourcePosition other) {
    return compare(major, minor, other.major, other.minor) < 0 && micros <= other.micros;
  }

  public boolean samePlace(SourcePosition other) {
    return major == other.major && minor == other.minor && micros == other.micros;
  }
}
