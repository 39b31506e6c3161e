/** What is known about a table, and the caches that keep it. */
@NullMarked
package dev.lockstep.internal.schema;

import org.jspecify.annotations.NullMarked;
