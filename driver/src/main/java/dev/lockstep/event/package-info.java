/** What the mechanisms tell an observer. They know nothing of what is done with it. */
@NullMarked
package dev.lockstep.event;

import org.jspecify.annotations.NullMarked;
