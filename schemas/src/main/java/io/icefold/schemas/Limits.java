package io.icefold.schemas;

import io.icefold.common.BadRecordException;

/** What one record and one table may hold. Each is well above what a database allows. */
public final class Limits {
  public static final int RECORD_BYTES = 128 << 20;

  /** Levels of objects and arrays inside a column. */
  public static final int NESTING = 32;

  /** Columns of a table, nested fields included. */
  public static final int COLUMNS = 5_000;

  /** Digits of a number, on either side of the point. PostgreSQL allows 131,072. */
  public static final int DIGITS = 150_000;

  private Limits() {}

  public static BadRecordException tooDeep() {
    return new BadRecordException(
        "The record nests deeper than the limit of %s levels. Flatten it where it is produced."
            .formatted(NESTING));
  }

  public static BadRecordException tooManyColumns() {
    return new BadRecordException(
        ("The record would give the table more than the limit of %s columns, nested fields"
                + " included. Name fewer under `include-columns`, or take an object whose keys are"
                + " data as text with `columns: {NAME: string}`.")
            .formatted(COLUMNS));
  }
}
