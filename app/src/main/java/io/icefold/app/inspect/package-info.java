/** Looks at a deployment from outside: its topics, its tables and their rows. */
@NullMarked
package io.icefold.app.inspect;

import org.jspecify.annotations.NullMarked;
