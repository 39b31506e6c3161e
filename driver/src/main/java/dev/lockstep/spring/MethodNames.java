package dev.lockstep.spring;

import dev.lockstep.internal.config.MethodPattern;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Names a bean's methods by its class, and by each superclass or interface that has them too. */
final class MethodNames {
  private final Class<?> beanClass;
  private final Set<Class<?>> supertypes = new LinkedHashSet<>();

  /** A proxy may have interfaces that its target lacks, as a Spring Data repository does. */
  MethodNames(Class<?> targetClass, Class<?>... proxied) {
    beanClass = ClassUtils.getUserClass(targetClass);
    addSupertypesOf(beanClass);
    for (Class<?> type : proxied) {
      supertypes.add(type);
      addSupertypesOf(type);
    }
  }

  private void addSupertypesOf(Class<?> type) {
    Set<Class<?>> direct = new LinkedHashSet<>(List.of(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      direct.add(type.getSuperclass());
    }
    direct.stream().filter(supertypes::add).forEach(this::addSupertypesOf);
  }

  /** Every method that a caller may reach through a proxy. */
  Set<Method> methods() {
    Set<Method> methods =
        new LinkedHashSet<>(List.of(ReflectionUtils.getUniqueDeclaredMethods(beanClass)));
    supertypes.stream()
        .filter(Class::isInterface)
        .forEach(type -> methods.addAll(List.of(type.getMethods())));
    return methods;
  }

  String describe(Method method) {
    return name(beanClass, method);
  }

  boolean isNamed(Method method, Collection<MethodPattern> patterns) {
    return patterns.stream().anyMatch(pattern -> isNamed(method, pattern));
  }

  boolean isNamed(Method method, MethodPattern pattern) {
    return pattern.matches(name(beanClass, method))
        || supertypes.stream()
            .anyMatch(type -> pattern.matches(name(type, method)) && has(type, method));
  }

  private static String name(Class<?> type, Method method) {
    return type.getName() + "." + method.getName();
  }

  private static boolean has(Class<?> type, Method method) {
    return Arrays.stream(
            type.isInterface() ? type.getMethods() : ReflectionUtils.getAllDeclaredMethods(type))
        .anyMatch(declared -> isImplementedBy(declared, method));
  }

  /** A generic supertype declares wider parameters than the method that implements it. */
  private static boolean isImplementedBy(Method declared, Method method) {
    Class<?>[] wide = declared.getParameterTypes();
    Class<?>[] narrow = method.getParameterTypes();
    return declared.getName().equals(method.getName())
        && wide.length == narrow.length
        && IntStream.range(0, wide.length)
            .allMatch(
                i ->
                    declared.getGenericParameterTypes()[i] instanceof Class
                        ? wide[i].equals(narrow[i])
                        : wide[i].isAssignableFrom(narrow[i]));
  }
}
