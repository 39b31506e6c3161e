package dev.lockstep.internal.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.Attribute;
import javax.management.AttributeNotFoundException;
import javax.management.MBeanAttributeInfo;
import javax.management.StandardMBean;
import javax.management.openmbean.TabularData;
import org.junit.jupiter.api.Test;

class MetricsTest {
  /** One attribute of each type. */
  public interface SampleMXBean {
    long getDeadlocks();

    double getGateWaitMillis();

    Map<String, Long> getPassedByReason();

    List<String> getLatestReports();
  }

  @Test
  void tablesAndLabelsPastTheBoundsStillCountInTheTotal() throws Exception {
    Metrics metrics = new Metrics();
    Set<String> tables = new HashSet<>();
    metrics.subscribe(counter -> tables.add(counter.table));

    for (int i = 0; i < 1_000; i++) {
      metrics.add(Metric.PASSED, "busy" + i, "reason " + i, 1);
    }
    for (int i = 0; i < 1_000; i++) {
      metrics.add(Metric.DEADLOCKS, "troubled" + i, "", 1);
      String report = "report " + i;
      metrics.addReport(null, () -> report);
    }

    tables.remove(null);
    assertThat(tables).hasSize(Metrics.MAX_WITH_TROUBLED).contains("troubled0");
    CounterBean total = new CounterBean(metrics.total);
    assertThat(total.getAttribute("Deadlocks")).isEqualTo(1_000L);
    assertThat(total.getAttribute("BatchesPassed")).isEqualTo(1_000L);
    TabularData reasons = (TabularData) total.getAttribute("PassedByReason");
    assertThat(reasons.size()).isEqualTo(CounterSet.MAX_LABELS + 1);
    assertThat(reasons.containsKey(new Object[] {"other"})).isTrue();
    assertThat(metrics.latestReports(null))
        .hasSize(Metrics.MAX_REPORTS)
        .first()
        .asString()
        .endsWith("report 999");
  }

  @Test
  void theSuspectsAreBounded() {
    Suspects suspects = new Suspects();
    for (int i = 0; i < 1_000; i++) {
      suspects.add(List.of("table" + i), i % 2 == 0 ? "" : "method" + i);
    }

    assertThat(suspects.tables()).hasSize(Suspects.MAX).contains("table0");
    assertThat(suspects.methods()).hasSize(Suspects.MAX).contains("method1").doesNotContain("");
  }

  @Test
  void attributesHaveTheTypesThatAnMXBeanWouldGiveThem() throws Exception {
    SampleMXBean sample =
        (SampleMXBean)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {SampleMXBean.class},
                (proxy, method, arguments) -> null);
    MBeanAttributeInfo[] expected =
        new StandardMBean(sample, SampleMXBean.class, true).getMBeanInfo().getAttributes();

    assertThat(new CounterBean(new Metrics().total).getMBeanInfo().getAttributes())
        .hasSize(27)
        .containsAll(List.of(expected));
  }

  @Test
  void anUnknownAttributeIsRefusedAloneAndLeftOutOfAList() throws Exception {
    CounterBean bean = new CounterBean(new Metrics().total);

    assertThatThrownBy(() -> bean.getAttribute("Other"))
        .isInstanceOf(AttributeNotFoundException.class);
    assertThat(bean.getAttributes(new String[] {"Other", "Deadlocks"}))
        .containsExactly(new Attribute("Deadlocks", 0L));
  }
}
