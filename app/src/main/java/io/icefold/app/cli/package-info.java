/** The command line: one class for each command. */
@NullMarked
package io.icefold.app.cli;

import org.jspecify.annotations.NullMarked;
