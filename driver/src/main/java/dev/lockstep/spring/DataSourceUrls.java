package dev.lockstep.spring;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.BeansException;

/** Reads the URLs of data sources from their properties, without connecting. */
final class DataSourceUrls {
  /** What wrappers and routers call the data sources behind them. A pool prefers one to its URL. */
  private static final List<String> TARGETS =
      List.of(
          "resolvedDataSources",
          "dataSources",
          "targetDataSource",
          "realDataSource",
          "dataSource",
          "xaDataSource");

  private static final List<String> URLS = List.of("jdbcUrl", "url", "URL");
  private static final int MAX_DEPTH = 8;

  private DataSourceUrls() {}

  /** Returns none if any of them cannot be read. */
  static List<String> of(Collection<?> dataSources) {
    List<String> urls = new ArrayList<>();
    return addAll(dataSources, urls, 0) ? urls : List.of();
  }

  private static boolean addAll(Collection<?> dataSources, List<String> urls, int depth) {
    return depth < MAX_DEPTH
        && !dataSources.isEmpty()
        && dataSources.stream().allMatch(each -> add(new BeanWrapperImpl(each), urls, depth));
  }

  private static boolean add(BeanWrapper dataSource, List<String> urls, int depth) {
    try {
      Object target = first(dataSource, TARGETS);
      if (target != null) {
        Collection<?> targets =
            target instanceof Map ? ((Map<?, ?>) target).values() : List.of(target);
        Object fallback = first(dataSource, List.of("resolvedDefaultDataSource"));
        return addAll(targets, urls, depth + 1)
            && (fallback == null || addAll(List.of(fallback), urls, depth + 1));
      }
      Object url = first(dataSource, URLS);
      return url instanceof String && urls.add((String) url);
    } catch (BeansException getterFailed) {
      return false;
    }
  }

  private static @Nullable Object first(BeanWrapper bean, List<String> properties) {
    for (String property : properties) {
      Object value = bean.isReadableProperty(property) ? bean.getPropertyValue(property) : null;
      if (value != null) {
        return value;
      }
    }
    return null;
  }
}
