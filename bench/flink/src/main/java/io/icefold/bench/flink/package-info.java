/** A Flink job that is written for speed: it knows the rows' layout, and validates nothing. */
@NullMarked
package io.icefold.bench.flink;

import org.jspecify.annotations.NullMarked;
