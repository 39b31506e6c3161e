/**
 * The JDBC wrappers. They turn the application's calls into data for the session, and decide
 * nothing.
 */
@NullMarked
package dev.lockstep.internal.jdbc;

import org.jspecify.annotations.NullMarked;
