package dev.lockstep.it.rerun;

import static dev.lockstep.it.support.Target.H2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.it.support.Database;
import dev.lockstep.it.support.DatabaseTest;
import dev.lockstep.it.support.LogCapture;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.Lazy;
import org.springframework.transaction.annotation.Transactional;

/** Which beans the patterns touch, and what is said of those that touch none. */
class NamingTest {
  private static final String HERE = NamingTest.class.getName();

  interface Payments<T> {
    void pay(T amount);
  }

  static class Till implements Payments<Long> {
    @Override
    @Transactional
    public void pay(Long amount) {}
  }

  static class Plain {
    public void pay() {}
  }

  @Lazy
  static class Late {
    @Transactional
    public void pay() {}
  }

  private static int advisors(Object bean) {
    return ((Advised) bean).getAdvisors().length;
  }

  @DatabaseTest(H2)
  void withoutTheSettingNothingIsAdded(Database db) {
    try (App app = App.jdbc(db)) {
      assertThat(advisors(app.named)).isEqualTo(1);
      assertThat(app.context.containsBean("lockstepRerun")).isFalse();
    }
  }

  @DatabaseTest(H2)
  void onlyNamedTransactionalBeansAreTouched(Database db, LogCapture log) {
    try (App app = App.jdbc(db.withSettings("rerun=" + HERE), Till.class, Plain.class)) {
      assertThat(advisors(app.context.getBean(Payments.class))).isEqualTo(3);
      assertThat(advisors(app.unnamed)).isEqualTo(1);
      assertThat(AopUtils.isAopProxy(app.context.getBean(Plain.class))).isFalse();
      assertThat(log.warnings()).isEmpty();
    }
  }

  @DatabaseTest(H2)
  void anInterfaceOrALazyBeanCanBeNamed(Database db, LogCapture log) {
    Database named = db.withSettings("rerun=" + HERE + ".Payments.pay," + HERE + ".Late");
    try (App app = App.jdbc(named, Till.class, Late.class)) {
      assertThat(log.warnings()).isEmpty();
      assertThat(advisors(app.context.getBean(Payments.class))).isEqualTo(3);
      assertThat(advisors(app.context.getBean(Late.class))).isEqualTo(3);
    }
  }

  @DatabaseTest(H2)
  void aPatternThatMatchesNoTransactionalMethodGetsAWarning(Database db, LogCapture log) {
    String patterns = String.join(",", HERE + ".Till", HERE + ".Till.pya", HERE + ".Plain");
    App.jdbc(db.withSettings("rerun=" + patterns), Till.class, Plain.class).close();
    assertThat(log.warnings())
        .satisfiesExactly(
            typo -> assertThat(typo).contains("Till.pya, which matches no @Transactional method"),
            plain -> assertThat(plain).contains("Plain, which matches no @Transactional method"));
  }

  @DatabaseTest(H2)
  void aPatternThatSpringNeverSawGetsOneWarning(Database db, LogCapture log) throws Exception {
    db.withSettings("rerun=com.unseen").lockstep();
    db.withSettings("rerun=com.unseen").lockstep();
    assertThat(log.warnings()).singleElement().asString().contains("com.unseen", "no effect");
  }
}
