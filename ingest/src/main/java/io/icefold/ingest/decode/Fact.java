package io.icefold.ingest.decode;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The fields that tell what kind of change a record is, and when and where it was made. */
enum Fact {
  OP,
  DELETED,
  SEEN_MILLIS,
  SEEN_MICROS,
  SOURCE_MILLIS,
  SOURCE_MICROS,
  SEQUENCE,
  FILE,
  POSITION,
  ROW;

  /** What ExtractNewRecordState can add to a row, besides names with these prefixes. */
  private static final Set<String> ADDED =
      Set.of(
          ("deleted op ts_ms ts_us ts_ns version connector name snapshot db sequence schema table"
                  + " txId lsn xmin origin origin_lsn server_id gtid file pos row thread query scn"
                  + " commit_scn change_lsn commit_lsn event_serial_no collection")
              .split(" "));

  private static final String PREFIX = "__";
  private static final String SOURCE_PREFIX = "__source_";
  private static final String TRANSACTION_PREFIX = "__transaction_";

  @SuppressWarnings("ImmutableEnumChecker") // A sink keeps nothing: it writes to the row.
  final ValueSink sink = new Sink(this);

  static @Nullable Fact inEnvelope(String name) {
    return switch (name) {
      case "op" -> OP;
      case "ts_ms" -> SEEN_MILLIS;
      case "ts_us" -> SEEN_MICROS;
      default -> null;
    };
  }

  static @Nullable Fact inSource(String name) {
    return switch (name) {
      case "ts_ms" -> SOURCE_MILLIS;
      case "ts_us" -> SOURCE_MICROS;
      case "sequence" -> SEQUENCE;
      case "file" -> FILE;
      case "pos" -> POSITION;
      case "row" -> ROW;
      default -> null;
    };
  }

  /** Whether a flattened record's field was added by the transform, and so is not a column. */
  static boolean isAdded(String name) {
    return name.startsWith(PREFIX)
        && (ADDED.contains(name.substring(PREFIX.length()))
            || name.startsWith(SOURCE_PREFIX)
            || name.startsWith(TRANSACTION_PREFIX));
  }

  /** For a name that {@link #isAdded}. */
  static @Nullable Fact inFlattened(String name) {
    if (name.startsWith(SOURCE_PREFIX)) {
      return inSource(name.substring(SOURCE_PREFIX.length()));
    }
    String bare = name.substring(PREFIX.length());
    Fact fact = bare.equals("deleted") ? DELETED : inEnvelope(bare);
    return fact != null ? fact : inSource(bare);
  }

  /** Connectors differ in what they put under these names, so an odd value is only unknown. */
  private static final class Sink extends ValueSink {
    private final Fact fact;

    Sink(Fact fact) {
      super(NO_COLUMN);
      this.fact = fact;
    }

    @Override
    void mismatch(String form) {
      if (fact == OP || fact == DELETED) {
        throw Facts.unknownOperation();
      }
    }

    @Override
    void bool(boolean value, OpenRow row) {
      if (fact == DELETED) {
        row.facts.deleted = value;
      } else {
        super.bool(value, row);
      }
    }

    @Override
    void integer(long value, OpenRow row) {
      Facts facts = row.facts;
      switch (fact) {
        case SEEN_MILLIS -> facts.seenMillis = value;
        case SEEN_MICROS -> facts.seenMicros = value;
        case SOURCE_MILLIS -> facts.sourceMillis = value;
        case SOURCE_MICROS -> facts.sourceMicros = value;
        case POSITION -> facts.position = value;
        case ROW -> facts.row = value;
        default -> super.integer(value, row);
      }
    }

    @Override
    void text(byte[] bytes, int offset, int length, OpenRow row) {
      switch (fact) {
        case OP -> row.facts.readOperation(bytes, offset, length);
        case DELETED -> row.facts.deleted = length == 4 && (bytes[offset] | ' ') == 't';
        case SEQUENCE -> row.facts.readSequence(bytes, offset, offset + length);
        case FILE -> row.facts.readFile(bytes, offset, offset + length);
        default -> super.text(bytes, offset, length, row);
      }
    }
  }
}
