/** The policy, fold, rewrite, expiry and orphan removal. */
@NullMarked
package io.icefold.compaction;

import org.jspecify.annotations.NullMarked;
