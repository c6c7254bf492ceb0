/** Errors that operators read, and the memory budget. */
@NullMarked
package io.icefold.common;

import org.jspecify.annotations.NullMarked;
