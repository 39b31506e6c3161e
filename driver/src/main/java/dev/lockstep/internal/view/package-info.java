/**
 * What Lockstep is doing now, for the Actuator endpoint, its MBean and the gauges. Nothing here may
 * show a value, a URL or a password, and a database's name within Lockstep is made from its URL.
 */
@NullMarked
package dev.lockstep.internal.view;

import org.jspecify.annotations.NullMarked;
