package io.icefold.ingest.decode;

import io.icefold.schemas.SourceType;
import org.jspecify.annotations.Nullable;

/** One schema that records were seen to have. Equal schemas share an instance. */
final class Shape {
  static final Shape UNTYPED = new Shape(SourceType.UNTYPED, null);

  final SourceType type;
  final @Nullable AvroNode avro;

  Shape(SourceType type, @Nullable AvroNode avro) {
    this.type = type;
    this.avro = avro;
  }

  boolean isUntyped() {
    return this == UNTYPED;
  }
}
