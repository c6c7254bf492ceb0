/** Opens the Iceberg catalog that the configuration names. */
@NullMarked
package io.icefold.app.catalog;

import org.jspecify.annotations.NullMarked;
