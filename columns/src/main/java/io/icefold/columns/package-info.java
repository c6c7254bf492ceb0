/** Row batches and keys; Parquet in and out. */
@NullMarked
package io.icefold.columns;

import org.jspecify.annotations.NullMarked;
