/** A table's progress record, the fence, and commits whose outcome is unknown. */
@NullMarked
package io.icefold.commit;

import org.jspecify.annotations.NullMarked;
