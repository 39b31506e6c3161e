package dev.lockstep;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Holds the package directions of docs/architecture.md. */
class ArchitectureTest {
  /** A package may use only those after it. The empty name is {@code dev.lockstep} itself. */
  private static final List<String> TOP_DOWN =
      List.of(
          "spring",
          "",
          "jdbc",
          "session",
          "report",
          "gate",
          "replay",
          "recipe",
          "order",
          "locking",
          "transaction",
          "metrics",
          "dialect",
          "contention",
          "schema",
          "statement",
          "query",
          "sql",
          "config",
          "log");

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.lockstep");

  private static String[] named(List<String> names) {
    return names.stream()
        .map(
            name ->
                name.isEmpty()
                    ? "dev.lockstep"
                    : (name.equals("spring") ? "dev.lockstep." : "dev.lockstep.internal.") + name)
        .toArray(String[]::new);
  }

  @Test
  void everyPackageHasItsPlace() {
    Set<String> packages =
        CLASSES.stream().map(JavaClass::getPackageName).collect(Collectors.toSet());
    assertThat(packages).containsExactlyInAnyOrder(named(TOP_DOWN));
  }

  @Test
  void packagesDependOnlyDownwards() {
    for (int i = 1; i < TOP_DOWN.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(named(TOP_DOWN.subList(i, i + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(named(TOP_DOWN.subList(0, i)))
          .check(CLASSES);
    }
  }

  @Test
  void theMechanismsAboveOrderDoNotReachIntoIt() {
    noClasses()
        .that()
        .resideInAnyPackage(named(List.of("gate", "replay")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(named(List.of("order", "recipe")))
        .check(CLASSES);
  }

  @Test
  void eachLibraryHasOneUser() {
    onlyUser("dev.lockstep.internal.sql", "net.sf.jsqlparser..");
    onlyUser("dev.lockstep.internal.log", "org.slf4j..");
    onlyUser("dev.lockstep.spring", "org.springframework..");
    onlyUser("dev.lockstep.spring", "io.micrometer..");
  }

  @Test
  void settingsKnowNothingOfJdbc() {
    noClasses()
        .that()
        .resideInAPackage("dev.lockstep.internal.config")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "javax.sql..")
        .check(CLASSES);
  }

  /** Either would keep an undeployed application's class loader alive. */
  @Test
  void nothingStartsAThreadOrKeepsAThreadLocal() {
    noClasses()
        .should()
        .callMethod(Thread.class, "start")
        .orShould()
        .dependOnClassesThat()
        .areAssignableTo(ThreadLocal.class)
        .check(CLASSES);
  }

  private static void onlyUser(String user, String library) {
    noClasses()
        .that()
        .resideOutsideOfPackage(user)
        .should()
        .dependOnClassesThat(resideInAPackage(library))
        .check(CLASSES);
  }
}
