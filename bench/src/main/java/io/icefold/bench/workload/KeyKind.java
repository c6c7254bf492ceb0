package io.icefold.bench.workload;

import static io.icefold.bench.workload.Column.fixed;

import java.util.List;

/** The primary key. Its columns are made from the row's number. */
public enum KeyKind {
  /** Counts up. */
  LONG,
  /** A random UUID in a text column. */
  STRING,
  /** A random UUID in a column of that type. */
  UUID,
  /** A tenant's name, and a number that counts up. */
  COMPOSITE;

  List<Column> columns() {
    return switch (this) {
      case LONG -> List.of(fixed("id", "long", id -> id));
      case STRING -> List.of(fixed("id", "string", id -> uuid(id).toString()));
      case UUID -> List.of(fixed("id", "uuid", KeyKind::uuid));
      case COMPOSITE ->
          List.of(
              fixed("tenant", "string", id -> Bits.word(id % 100, 5)),
              fixed("id", "long", id -> id / 100));
    };
  }

  private static java.util.UUID uuid(long id) {
    return new java.util.UUID(Bits.mix(id), Bits.mix(~id));
  }
}
