/**
 * Two JVMs that mix every workload while connections are killed and the server restarts.
 *
 * <p>The soak fails if an acknowledged commit is lost, a refused one is applied, or a row differs
 * from the ledger or from the generated key that its job was shown. It also fails if a transaction
 * takes two minutes, or 20 s outside the named gate, or if the heap, the advisory locks or the open
 * statements grow.
 */
@NullMarked
package dev.lockstep.it.soak;

import org.jspecify.annotations.NullMarked;
