/** Equality delete files, the key locator, position deletes and deletion vectors. */
@NullMarked
package io.icefold.deletes;

import org.jspecify.annotations.NullMarked;
