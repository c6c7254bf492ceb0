/** The status page, metrics and health checks. */
@NullMarked
package io.icefold.app.http;

import org.jspecify.annotations.NullMarked;
