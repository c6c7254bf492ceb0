/** A broker, a shop and the real pipeline in one process. */
@NullMarked
package io.icefold.app.demo;

import org.jspecify.annotations.NullMarked;
