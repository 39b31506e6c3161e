/** What differs between databases and their drivers: error codes, catalog queries and lock SQL. */
@NullMarked
package dev.lockstep.internal.dialect;

import org.jspecify.annotations.NullMarked;
