package io.icefold.ingest.decode;

import static io.icefold.writer.Change.UNKNOWN;

import io.icefold.common.BadRecordException;
import io.icefold.schemas.Stamp;
import io.icefold.writer.Change;
import io.icefold.writer.Change.Op;
import io.icefold.writer.LogRecord;
import org.jspecify.annotations.Nullable;

/** The {@link Fact}s of one record, gathered in whatever order it has them. */
final class Facts {
  private static final int ROW_BITS = 24;
  private static final int MAX_DIGITS = 18;

  @Nullable Op op;
  boolean deleted;
  long seenMillis;
  long seenMicros;
  long sourceMillis;
  long sourceMicros;
  long position;
  long row;
  long commitLsn;
  long lsn;
  private long file;

  void clear() {
    op = null;
    deleted = false;
    seenMillis = UNKNOWN;
    seenMicros = UNKNOWN;
    sourceMillis = UNKNOWN;
    sourceMicros = UNKNOWN;
    position = UNKNOWN;
    row = 0;
    commitLsn = UNKNOWN;
    lsn = UNKNOWN;
    file = UNKNOWN;
  }

  void readOperation(byte[] bytes, int offset, int length) {
    op =
        switch (length == 1 ? bytes[offset] : 0) {
          case 'r' -> Op.READ;
          case 'c' -> Op.CREATE;
          case 'u' -> Op.UPDATE;
          case 'd' -> Op.DELETE;
          case 't' -> Op.TRUNCATE;
          case 'm' -> Op.NONE;
          default -> throw unknownOperation();
        };
  }

  static BadRecordException unknownOperation() {
    return new BadRecordException(
        "The record's operation is none of r, c, u, d, t and m. If the topic holds plain rows with"
            + " a column named op, set `format: flat`.");
  }

  /** PostgreSQL's {@code ["12","34"]}, whose parts may be null. */
  void readSequence(byte[] bytes, int start, int end) {
    int comma = start;
    while (comma < end && bytes[comma] != ',') {
      comma++;
    }
    if (comma < end && bytes[start] == '[' && bytes[end - 1] == ']') {
      commitLsn = quotedNumber(bytes, start + 1, comma);
      lsn = quotedNumber(bytes, comma + 1, end - 1);
    }
  }

  private static long quotedNumber(byte[] bytes, int start, int end) {
    return end - start > 2 && bytes[start] == '"' && bytes[end - 1] == '"'
        ? number(bytes, start + 1, end - 1)
        : UNKNOWN;
  }

  /** MySQL's {@code binlog.000002}. */
  void readFile(byte[] bytes, int start, int end) {
    int digits = end;
    while (digits > start && bytes[digits - 1] != '.') {
      digits--;
    }
    file = number(bytes, digits, end);
  }

  private static long number(byte[] bytes, int start, int end) {
    long value = 0;
    int first = start;
    if (end - start >= Long.BYTES && Words.firstNonDigit(Words.at(bytes, start)) == 0) {
      value = Words.digits(Words.at(bytes, start), Long.BYTES);
      first += Long.BYTES;
    }
    for (int i = first; i < end; i++) {
      int digit = bytes[i] - '0';
      if (digit < 0 || digit > 9) {
        return UNKNOWN;
      }
      value = value * 10 + digit;
    }
    return start == end || end - start > MAX_DIGITS ? UNKNOWN : value;
  }

  /** A row that says nothing of its operation counts as created. */
  void describe(Change change, boolean enveloped) {
    change.op = deleted ? Op.DELETE : op == null ? Op.CREATE : op;
    change.enveloped = enveloped;
    change.sourceMicros = micros(sourceMicros, sourceMillis);
    change.envelopeMicros = micros(seenMicros, seenMillis);
    boolean inBinlog = lsn < 0 && file >= 0 && position >= 0;
    change.major = inBinlog ? file : lsn < 0 ? UNKNOWN : commitLsn;
    change.minor = inBinlog ? (position << ROW_BITS) + row : lsn;
  }

  private static long micros(long micros, long millis) {
    return micros >= 0 ? micros : millis >= 0 ? millis * 1_000 : UNKNOWN;
  }

  /** A snapshot's rows all carry the time at which it began, so the connector's clock is used. */
  static Stamp stamp(LogRecord record, Change change) {
    boolean byConnector = change.op == Op.READ && change.envelopeMicros >= 0;
    return new Stamp(
        byConnector && change.sourceMicros >= 0 ? change.envelopeMicros : change.sourceMicros,
        change.major,
        change.minor,
        record.timestamp(),
        record.partition(),
        record.offset());
  }
}
