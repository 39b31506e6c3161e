package dev.lockstep.it.support;

import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** The JUnit side of {@link DatabaseTest}. */
final class DatabaseExtension implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return context.getRequiredTestMethod().isAnnotationPresent(DatabaseTest.class);
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    DatabaseTest test = context.getRequiredTestMethod().getAnnotation(DatabaseTest.class);
    return Arrays.stream(test.value().length == 0 ? Target.values() : test.value())
        .filter(target -> target.isSelected() && !List.of(test.except()).contains(target))
        .map(target -> new Run(target, test.topology()));
  }

  private record Run(Target target, Topology topology)
      implements TestTemplateInvocationContext, ExecutionCondition, ParameterResolver {
    @Override
    public String getDisplayName(int invocationIndex) {
      return target.name();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      if (Servers.find(target.engine(), topology).isPresent()) {
        return ConditionEvaluationResult.enabled(target + " is running");
      }
      String reason = Servers.whyMissing(target.engine(), topology);
      if (topology == Topology.SINGLE ? target.isRequired() : topology.isRequired()) {
        throw new IllegalStateException("it.require forbids skipping " + reason);
      }
      return ConditionEvaluationResult.disabled(reason);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      Class<?> type = parameter.getParameter().getType();
      return type == Database.class || type == LogCapture.class;
    }

    /** JUnit closes what is in the store when the run ends. */
    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getStore(ExtensionContext.Namespace.create(Run.class))
          .computeIfAbsent(
              parameter.getParameter().getType(),
              type -> type == Database.class ? createDatabase() : LogCapture.start());
    }

    private Database createDatabase() {
      try {
        return Database.create(target, topology);
      } catch (SQLException e) {
        throw new ParameterResolutionException("Could not create a database on " + target, e);
      }
    }
  }
}
