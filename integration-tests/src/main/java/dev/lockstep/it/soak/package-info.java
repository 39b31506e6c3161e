/** Two JVMs that mix every workload while connections are killed and the server restarts. */
@NullMarked
package dev.lockstep.it.soak;

import org.jspecify.annotations.NullMarked;
