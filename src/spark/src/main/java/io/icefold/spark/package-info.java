/** Spark, for the end-to-end tests. */
@NullMarked
package io.icefold.spark;

import org.jspecify.annotations.NullMarked;
