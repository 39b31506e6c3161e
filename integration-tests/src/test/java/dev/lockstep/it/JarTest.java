package dev.lockstep.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDriver;
import dev.lockstep.it.support.Jvm;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.StringJoiner;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.SpringVersion;

/** What the shaded jar brings to an application's class path or module path. */
class JarTest {
  private static final int JAVA_11 = 55;

  @AutoClose private final JarFile jar;
  @TempDir private Path folder;

  JarTest() throws IOException, URISyntaxException {
    jar = new JarFile(place(LockstepDriver.class));
  }

  @Test
  void holdsNothingOutsideItsPackageButItsRegistrationsAndLicences() {
    assertThat(files().stream().map(JarEntry::getName))
        .filteredOn(name -> !name.matches("dev/lockstep/.*|META-INF/maven/dev.lockstep/.*"))
        .containsExactlyInAnyOrder(
            "module-info.class",
            "META-INF/MANIFEST.MF",
            "META-INF/services/java.sql.Driver",
            "META-INF/spring.factories",
            "META-INF/spring-configuration-metadata.json",
            "META-INF/licenses/Apache-2.0.txt",
            "META-INF/licenses/THIRD-PARTY.txt");
  }

  @Test
  void itsOnlyPomStandsAlone() throws IOException {
    List<JarEntry> poms =
        files().stream().filter(file -> file.getName().endsWith("/pom.xml")).toList();
    assertThat(poms).hasSize(1);
    String version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
    assertThat(jar.getInputStream(poms.get(0)))
        .asString(StandardCharsets.UTF_8)
        .contains("<artifactId>lockstep-driver</artifactId>", "<version>" + version + "</version>")
        .doesNotContain("<parent>", "<dependencies>", "${");
  }

  @Test
  void everyClassIsForJava11() throws IOException {
    List<JarEntry> classes =
        files().stream().filter(file -> file.getName().endsWith(".class")).toList();
    assertThat(classes).anyMatch(file -> file.getName().startsWith("dev/lockstep/shaded/"));
    for (JarEntry file : classes) {
      try (DataInputStream in = new DataInputStream(jar.getInputStream(file))) {
        in.skipNBytes(6); // The magic number and the minor version.
        assertThat(in.readUnsignedShort()).as(file.getName()).isLessThanOrEqualTo(JAVA_11);
      }
    }
  }

  @Test
  void theModuleExportsOnlyTheApi() {
    ModuleDescriptor module =
        ModuleFinder.of(Path.of(jar.getName())).find("dev.lockstep").orElseThrow().descriptor();
    assertThat(module.exports())
        .map(ModuleDescriptor.Exports::source)
        .containsExactly("dev.lockstep");
  }

  @Test
  void theModuleWorksWithOnlyWhatItRequires() throws Exception {
    assertThat(runWithH2(place(ModuleUser.class)))
        .contains("driver in module dev.lockstep", "sorted 1");
  }

  @Test
  void theModuleKnowsItsVersion() throws Exception {
    String version = jar.getManifest().getMainAttributes().getValue("Implementation-Version");
    assertThat(runWithH2(place(ModuleUser.class)))
        .contains("Lockstep " + version + " is on for H2");
  }

  @Test
  void noEntryCarriesTheTimeOfTheBuild() {
    assertThat(files().stream().map(JarEntry::getTimeLocal).distinct())
        .isNotEmpty()
        .allMatch(LocalDateTime.of(2026, 1, 2, 0, 0)::isAfter);
  }

  @Test
  void sourcesAndJavadocAreBuiltBesideIt() throws IOException {
    try (JarFile sources = new JarFile(jar.getName().replaceFirst(".jar$", "-sources.jar"));
        JarFile javadoc = new JarFile(jar.getName().replaceFirst(".jar$", "-javadoc.jar"))) {
      assertThat(sources.stream().map(JarEntry::getName))
          .contains(
              "dev/lockstep/LockstepDriver.java", "dev/lockstep/internal/config/Setting.java");
      assertThat(javadoc.stream().map(JarEntry::getName))
          .contains("dev/lockstep/LockstepDriver.html", "dev/lockstep/LockstepDataSource.html")
          .noneMatch(name -> name.contains("internal"));
    }
  }

  @Test
  void theModuleLogsThroughAnSlf4jOnTheClassPath() throws Exception {
    assertThat(runWithH2(place(ModuleUser.class, LoggerFactory.class)))
        .contains("driver in module dev.lockstep", "SLF4J", "sorted 1");
  }

  @Test
  void springLoadsTheInitializersFromTheModule() throws Exception {
    String modules =
        place(
            LockstepDriver.class,
            ApplicationContext.class,
            BeanFactory.class,
            SpringVersion.class,
            MeterRegistry.class);
    ProcessBuilder java =
        Jvm.of(
            List.of("-p", modules, "--add-modules=ALL-MODULE-PATH"), ModuleUser.WithSpring.class);
    assertThat(Jvm.run(java, folder.resolve("output"))).contains("meters in module dev.lockstep");
  }

  private String runWithH2(String classPath) throws Exception {
    String modules = place(LockstepDriver.class, org.h2.Driver.class);
    List<String> options =
        List.of(
            "-cp",
            classPath,
            "-p",
            modules,
            "--add-modules=dev.lockstep",
            "--limit-modules=dev.lockstep,com.h2database");
    return Jvm.run(Jvm.of(options, ModuleUser.class), folder.resolve("output"));
  }

  /** The jars or directories that hold these classes, as a path. */
  private static String place(Class<?>... types) throws URISyntaxException {
    StringJoiner path = new StringJoiner(File.pathSeparator);
    for (Class<?> type : types) {
      path.add(
          Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString());
    }
    return path.toString();
  }

  private List<JarEntry> files() {
    return jar.stream().filter(entry -> !entry.isDirectory()).toList();
  }
}
