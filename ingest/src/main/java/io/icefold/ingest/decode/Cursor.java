package io.icefold.ingest.decode;

/** A place in a record's bytes. There is always room to read a few words past the end. */
class Cursor {
  static final int SLACK = 2 * Long.BYTES;
  private static final int MAX_KEPT_BYTES = 1 << 16;
  private static final byte[] NOTHING = new byte[SLACK];

  byte[] bytes = NOTHING;
  int position;
  int end;

  private byte[] padded = NOTHING;

  final void open(byte[] record, int from, int to) {
    if (record.length - to >= SLACK) {
      bytes = record;
      position = from;
      end = to;
    } else {
      openCopy(record, from, to - from);
    }
  }

  private void openCopy(byte[] record, int from, int length) {
    bytes = padded.length >= length + SLACK ? padded : new byte[length + length / 8 + SLACK];
    if (bytes.length <= MAX_KEPT_BYTES) {
      padded = bytes;
    }
    System.arraycopy(record, from, bytes, 0, length);
    position = 0;
    end = length;
  }
}
