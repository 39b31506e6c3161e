/**
 * Turns SQL text into the shape of each statement in it. {@link dev.lockstep.internal.sql.Script}
 * is the way in: a lexer splits the text and lifts its values out, JSqlParser confirms that each
 * distinct statement is well formed, and the facts are then read from the tokens, so that none
 * depends on what a syntax tree happens to keep. Every fact errs on the safe side, and no text
 * makes it throw.
 *
 * <p>JSqlParser cannot be the source of the facts: it silently stops early on some texts, and
 * misreads MySQL's comments.
 */
@NullMarked
package dev.lockstep.internal.sql;

import org.jspecify.annotations.NullMarked;
