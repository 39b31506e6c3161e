/**
 * The shaded jar as a module. It is open because JMX, Spring and pools call its internal classes by
 * reflection. It is compiled apart from the code, since the jar holds other libraries too.
 */
open module dev.lockstep {
  requires transitive java.sql;
  requires java.management;
  requires static micrometer.core;
  requires static org.slf4j;
  requires static spring.aop;
  requires static spring.beans;
  requires static spring.context;
  requires static spring.core;
  requires static spring.tx;

  exports dev.lockstep;

  uses java.sql.Driver;

  provides java.sql.Driver with
      dev.lockstep.LockstepDriver;
}
