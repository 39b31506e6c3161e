/**
 * Lockstep's settings. {@link Setting} is the registry of keys, and {@link Settings} reads them
 * from every source into one immutable, checked value. Nothing here knows of JDBC or SQL.
 */
@NullMarked
package dev.lockstep.internal.config;

import org.jspecify.annotations.NullMarked;
