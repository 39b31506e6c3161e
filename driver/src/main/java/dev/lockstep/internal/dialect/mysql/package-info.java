/** All that is particular to MySQL and MariaDB, through Connector/J or MariaDB's own driver. */
@NullMarked
package dev.lockstep.internal.dialect.mysql;

import org.jspecify.annotations.NullMarked;
