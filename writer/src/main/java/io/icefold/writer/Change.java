package io.icefold.writer;

import io.icefold.commit.SourcePosition;

/** What a record says besides its row. One instance is filled again for every record. */
public final class Change {
  /** Stands for a position part or a time that the record does not give. */
  public static final long UNKNOWN = -1;

  /** The kinds of record, with the letter that an append table's {@code _op} shows. */
  public enum Op {
    READ('r'),
    CREATE('c'),
    UPDATE('u'),
    DELETE('d'),
    /** A null value under a key. */
    TOMBSTONE('d'),
    TRUNCATE('t'),
    /** No change: a heartbeat, a transaction marker, a message, DDL, or an empty record. */
    NONE('-');

    public final char letter;

    Op(char letter) {
      this.letter = letter;
    }
  }

  public Op op = Op.NONE;

  /** PostgreSQL: the first part of {@code source.sequence}. MySQL: the binlog file's number. */
  public long major = UNKNOWN;

  /** PostgreSQL: the second part. MySQL: {@code pos} shifted left by 24 bits, plus {@code row}. */
  public long minor = UNKNOWN;

  /** When the database made the change. */
  public long sourceMicros = UNKNOWN;

  /** When the connector saw it. Needed for reads and truncates only. */
  public long envelopeMicros = UNKNOWN;

  /** Whether the row has a gap: a placeholder, or an absent field that keeps its value. */
  public boolean hasGaps;

  /** Whether the record is a Debezium envelope, whose tombstones only echo its deletes. */
  public boolean enveloped;

  public SourcePosition position() {
    return new SourcePosition(major, minor, sourceMicros);
  }

  public void clear() {
    op = Op.NONE;
    major = UNKNOWN;
    minor = UNKNOWN;
    sourceMicros = UNKNOWN;
    envelopeMicros = UNKNOWN;
    hasGaps = false;
    enveloped = false;
  }
}
