/** Faults in real processes, under a live stream. */
@NullMarked
package io.icefold.bench.chaos;

import org.jspecify.annotations.NullMarked;
