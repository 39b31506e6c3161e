package dev.lockstep.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.log.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A user who has only the jar, and an empty local repository, outside the checkout. */
@EnabledIfSystemProperty(named = "maven.home", matches = ".+", disabledReason = "It needs Maven")
class InstallFileTest {
  /** Plugins are copied from the usual local repository if they are there. Lockstep cannot be. */
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId>
        <artifactId>shop</artifactId>
        <version>1</version>
        <properties><maven.compiler.release>11</maven.compiler.release></properties>
        <dependencies>
          <dependency>
            <groupId>dev.lockstep</groupId>
            <artifactId>lockstep-driver</artifactId>
            <version>%s</version>
          </dependency>
        </dependencies>
        <pluginRepositories>
          <pluginRepository>
            <id>usual</id>
            <url>%s</url>
            <releases><checksumPolicy>ignore</checksumPolicy></releases>
          </pluginRepository>
        </pluginRepositories>
        <build>
          <plugins>
            <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
            <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
          </plugins>
        </build>
      </project>
      """;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES) // It may have to download the install plugin.
  void aProjectCompilesAgainstTheInstalledJar(@TempDir Path project) throws Exception {
    Path jar = Files.copy(Builds.lockstepJar(), project.resolve("download.jar"));
    Files.writeString(
        project.resolve("pom.xml"), POM.formatted(Version.TEXT, Builds.localRepository().toUri()));
    Files.writeString(
        Files.createDirectories(project.resolve("src/main/java")).resolve("Shop.java"),
        "class Shop { java.sql.Driver driver = new dev.lockstep.LockstepDriver(); }");
    Path repository = project.resolve("repository");
    Builds builds = new Builds(project);

    builds.maven(repository, "install:install-file", "-Dfile=" + jar);
    builds.maven(repository, "compiler:compile");

    assertThat(project.resolve("target/classes/Shop.class")).exists();
    assertThat(repository.resolve("dev/lockstep").toFile().list())
        .containsExactly("lockstep-driver");
  }
}
