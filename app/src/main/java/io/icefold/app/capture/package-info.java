/** Runs a Debezium connector into Kafka. */
@NullMarked
package io.icefold.app.capture;

import org.jspecify.annotations.NullMarked;
