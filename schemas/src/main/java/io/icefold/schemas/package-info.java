/** Source types to Iceberg types; what a schema change means. */
@NullMarked
package io.icefold.schemas;

import org.jspecify.annotations.NullMarked;
