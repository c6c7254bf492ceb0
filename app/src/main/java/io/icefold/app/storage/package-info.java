/** Table files on local disk and on S3. */
@NullMarked
package io.icefold.app.storage;

import org.jspecify.annotations.NullMarked;
