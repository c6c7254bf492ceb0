/** A table's buffers, flush, value repair and truncation. */
@NullMarked
package io.icefold.writer;

import org.jspecify.annotations.NullMarked;
