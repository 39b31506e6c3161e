/**
 * Lets Spring Boot start with nothing changed but the URL. Only Boot loads this package, through
 * {@code META-INF/spring.factories}, so the jar needs no Spring elsewhere.
 */
@NullMarked
package dev.lockstep.spring;

import org.jspecify.annotations.NullMarked;
