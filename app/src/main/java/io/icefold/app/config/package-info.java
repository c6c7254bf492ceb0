/** The configuration file: reading it, and saying what is wrong with it. */
@NullMarked
package io.icefold.app.config;

import org.jspecify.annotations.NullMarked;
