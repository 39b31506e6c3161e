/** What is known about a table, and the caches that keep it. */
@NullMarked
package dev.lockstep.catalog;

import org.jspecify.annotations.NullMarked;
