/** Commands, configuration, catalogs, HTTP, demo and capture. */
@NullMarked
package io.icefold.app;

import org.jspecify.annotations.NullMarked;
