/** Starts, follows and measures whole processes. */
@NullMarked
package io.icefold.bench.rig;

import org.jspecify.annotations.NullMarked;
