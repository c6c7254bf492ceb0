/** Experiments that are known from published comparisons of table formats and compactors. */
@NullMarked
package io.icefold.bench.experiments;

import org.jspecify.annotations.NullMarked;
