package io.icefold.writer;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The ways to a table's changes.
 *
 * @param decoders makes a new decoder on each call
 * @param deadLetters null when a bad record stops the table
 */
public record Source(
    ChangeLog log, Supplier<ChangeDecoder> decoders, @Nullable DeadLetters deadLetters) {}
