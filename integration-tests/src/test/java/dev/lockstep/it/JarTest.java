package dev.lockstep.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepDriver;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the shaded jar brings to an application's class path. */
class JarTest {
  private static final int JAVA_11 = 55;

  @AutoClose private final JarFile jar;

  JarTest() throws IOException, URISyntaxException {
    jar =
        new JarFile(
            new File(
                LockstepDriver.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
  }

  @Test
  void holdsNothingOutsideItsPackageButItsRegistrationsAndLicences() {
    assertThat(files().stream().map(JarEntry::getName))
        .filteredOn(name -> !name.matches("dev/lockstep/.*|META-INF/maven/dev.lockstep/.*"))
        .containsExactlyInAnyOrder(
            "META-INF/MANIFEST.MF",
            "META-INF/services/java.sql.Driver",
            "META-INF/spring.factories",
            "META-INF/licenses/Apache-2.0.txt",
            "META-INF/licenses/THIRD-PARTY.txt");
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

  private List<JarEntry> files() {
    return jar.stream().filter(entry -> !entry.isDirectory()).toList();
  }
}
