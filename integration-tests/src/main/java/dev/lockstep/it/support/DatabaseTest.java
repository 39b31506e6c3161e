package dev.lockstep.it.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once on each target. The test and its {@code @BeforeEach} and {@code @AfterEach}
 * methods may take a {@link Database} and a {@link LogCapture}, which last for that one run.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(DatabaseExtension.class)
public @interface DatabaseTest {
  /** The targets to run on; all of them if empty. */
  dev.lockstep.it.support.Target[] value() default {};

  dev.lockstep.it.support.Target[] except() default {};

  /** Any but the default suits one engine only, whose targets the test must list. */
  Topology topology() default Topology.SINGLE;
}
