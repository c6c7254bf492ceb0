/** Seeded streams of changes, and digests of the tables that they should leave. */
@NullMarked
package io.icefold.bench.workload;

import org.jspecify.annotations.NullMarked;
