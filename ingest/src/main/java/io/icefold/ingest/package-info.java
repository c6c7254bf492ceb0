/** The consumer group, Debezium decoding and dead letters. */
@NullMarked
package io.icefold.ingest;

import org.jspecify.annotations.NullMarked;
