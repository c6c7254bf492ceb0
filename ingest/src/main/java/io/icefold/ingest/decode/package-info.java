/**
 * Turns Kafka records into rows. A full parser reads the first record of each shape, and anything
 * unusual; scanners that build no tree read the rest. Both feed the same converters.
 */
@NullMarked
package io.icefold.ingest.decode;

import org.jspecify.annotations.NullMarked;
