package dev.lockstep;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the package directions of docs/architecture.md. */
class ArchitectureTest {
  /** A package may use only those after it. The empty name is {@code dev.lockstep} itself. */
  private static final List<String> TOP_DOWN =
      List.of(
          "spring",
          "",
          "jdbc",
          "view",
          "session",
          "report",
          "risk",
          "gate",
          "replay",
          "recipe",
          "order",
          "locking",
          "transaction",
          "metrics",
          "learning",
          "trace",
          "dialect",
          "diagnosis",
          "schema",
          "statement",
          "query",
          "sql",
          "cache",
          "config",
          "log");

  private static final String DIALECT = "dev.lockstep.internal.dialect";

  /** The sub-packages of {@code dialect}, each with all that is particular to one database. */
  private static final String DATABASES = DIALECT + ".(*)..";

  private static final Pattern DATABASE_NAME =
      Pattern.compile(
          "(?i:mysql|maria|innodb|connector.?j|postgres|pgjdbc|\\bpg_|dameng|dm8|dmdb|\\bdm[.:]|\\bh2)|H2");

  /** Literals are matched first, so that what looks like a comment inside one is kept. */
  private static final Pattern COMMENT =
      Pattern.compile("(\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)++')|//.*|/\\*(?s:.*?)\\*/");

  private static final Pattern REGISTRATION =
      Pattern.compile("new " + DIALECT + "\\.\\w+\\.\\w+Database\\(\\)[,);]+");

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

  /** The packages with these names, and those of the databases if {@code dialect} is one. */
  private static String[] withDatabases(List<String> names) {
    return Stream.of(named(names))
        .map(name -> name.equals(DIALECT) ? name + ".." : name)
        .toArray(String[]::new);
  }

  @Test
  void everyPackageHasItsPlace() {
    Set<String> packages =
        CLASSES.stream()
            .map(JavaClass::getPackageName)
            .filter(name -> !name.startsWith(DIALECT + "."))
            .collect(Collectors.toSet());
    assertThat(packages).containsExactlyInAnyOrder(named(TOP_DOWN));
  }

  @Test
  void packagesDependOnlyDownwards() {
    for (int i = 1; i < TOP_DOWN.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(withDatabases(TOP_DOWN.subList(i, i + 1)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(withDatabases(TOP_DOWN.subList(0, i)))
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
  void onlyTheRegistryUsesADatabasesPackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage(DATABASES)
        .and()
        .doNotHaveFullyQualifiedName(DIALECT + ".Dialects")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(DATABASES)
        .check(CLASSES);
    slices().matching(DATABASES).should().notDependOnEachOther().check(CLASSES);
  }

  @Test
  void noOtherCodeNamesADatabase() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String module : List.of("driver", "agent-config")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src", "main", "java"))) {
        files
            .filter(Files::isRegularFile)
            .filter(file -> !file.getParent().getParent().endsWith("dialect"))
            .forEach(sources::add);
      }
    }
    List<String> naming = new ArrayList<>();
    for (Path file : sources) {
      linesThatNameADatabase(Files.readString(file)).stream()
          .filter(line -> !(file.endsWith("Dialects.java") && REGISTRATION.matcher(line).matches()))
          .forEach(line -> naming.add(file.getFileName() + ": " + line));
    }
    assertThat(sources).anyMatch(file -> file.endsWith("Dialects.java"));
    assertThat(naming).isEmpty();
  }

  @Test
  void aNameCountsInCodeAndStringsButNotInComments() {
    assertThat(
            linesThatNameADatabase(
                "isH2();\nf(\"//\", '\"', \"org.postgresql\");\n/* MySQL */ g(); // DM8"))
        .containsExactly("isH2();", "f(\"//\", '\"', \"org.postgresql\");");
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

  private static List<String> linesThatNameADatabase(String source) {
    return COMMENT
        .matcher(source)
        .replaceAll("$1")
        .lines()
        .map(String::strip)
        .filter(DATABASE_NAME.asPredicate())
        .toList();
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
