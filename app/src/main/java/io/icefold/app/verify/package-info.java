/** Checks a table, by itself and against its source database. */
@NullMarked
package io.icefold.app.verify;

import org.jspecify.annotations.NullMarked;
