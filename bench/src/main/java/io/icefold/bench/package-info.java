/** The commands of {@code bench/run}. */
@NullMarked
package io.icefold.bench;

import org.jspecify.annotations.NullMarked;
