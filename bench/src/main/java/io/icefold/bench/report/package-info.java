/** Tables and charts of results. */
@NullMarked
package io.icefold.bench.report;

import org.jspecify.annotations.NullMarked;
