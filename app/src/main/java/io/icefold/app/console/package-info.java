/** What a person or a log collector reads: logs, progress bars, aligned text. */
@NullMarked
package io.icefold.app.console;

import org.jspecify.annotations.NullMarked;
