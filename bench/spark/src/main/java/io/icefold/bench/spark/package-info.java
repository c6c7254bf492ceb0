/** Spark in local mode, which runs and times SQL. */
@NullMarked
package io.icefold.bench.spark;

import org.jspecify.annotations.NullMarked;
