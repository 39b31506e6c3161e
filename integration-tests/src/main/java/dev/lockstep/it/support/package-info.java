/**
 * The harness shared by tests, benchmarks and the soak. {@link DatabaseTest} runs a test on every
 * {@link Target} that can be had and hands it a fresh {@link Database}. {@link Background}, {@link
 * Sql}, {@link Deadlocks} and {@link LogCapture} do the chores of a concurrent test.
 *
 * <p>A throwaway server needs no root, and has no TLS, since some tests read the wire. PostgreSQL
 * looks for deadlocks after 100 ms in a test's database. A test of a cure that MariaDB 11.8's
 * snapshot isolation rules out uses {@link Database#withoutSnapshotIsolation}. Besides those that
 * name a server, the harness reads these system properties:
 *
 * <ul>
 *   <li>{@code it.only}: the targets to run on. {@code mariadb} is both drivers, and {@code
 *       mariadb_cj} Connector/J alone.
 *   <li>{@code it.require}: fail instead of skipping these targets. It also takes {@code galera},
 *       {@code pgbouncer} and {@code binlog}.
 *   <li>{@code it.mysql.emulator}: the command that runs a {@code mysqld} built for another
 *       processor. Tests then use smaller loads.
 *   <li>{@code it.docker=false}: do not look for Docker.
 *   <li>{@code it.log=debug}: print Lockstep's log.
 * </ul>
 */
@NullMarked
package dev.lockstep.it.support;

import org.jspecify.annotations.NullMarked;
