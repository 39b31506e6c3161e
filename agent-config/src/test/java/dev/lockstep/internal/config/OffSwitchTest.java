package dev.lockstep.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts of a file that has a mistake. */
class OffSwitchTest {
  private static final String OFF = "lockstep.enabled=false";
  private static final String TYPO = "lockstep.retyr=false\n";
  private static final String ITEM_ON = "lockstep.table.item.enabled=true\n";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        TYPO + OFF,
        OFF + "\r\nlockstep.gate-wait=soon",
        "lockstep.table.a.parent=b(x)\nlockstep.table.b.parent=a(x)\n" + OFF,
        "lockstep.config=other\n" + OFF,
        "# C:\nlockstep.gate=\\users\n" + OFF,
        "# caf\u00e9, not in UTF-8\n" + OFF,
        "lockstep.gate-wait=10s" + OFF,
        OFF + " # until the incident is over",
        "Lockstep.Enabled : \"FALSE\"",
        "lockstep.enabled=true\n" + TYPO + OFF
      })
  void itWorksWhateverElseIsWrong(String text) throws Exception {
    assertThat(afterSaving("lockstep.retry=false", text.getBytes(ISO_8859_1)).differences())
        .containsExactly(OFF, "lockstep.retry=false", "lockstep.config=" + file());
  }

  @Test
  void itWorksInUtf16() throws Exception {
    assertThat(afterSaving("", ("\uFEFF" + OFF).getBytes(UTF_16LE)).enabled()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# " + OFF,
        "// " + OFF,
        "lockstep.order=false # or " + OFF,
        OFF + "\nlockstep.enabled=true",
        "lockstep.enabled=\nfalse"
      })
  void nothingElseCounts(String text) throws Exception {
    assertThat(afterSaving("lockstep.retry=false", TYPO + text).differences())
        .containsExactly("lockstep.retry=false", "lockstep.config=" + file());
  }

  @Test
  void itWorksForOneTable() throws Exception {
    Settings settings = afterSaving("", TYPO + "lockstep.table.shop.item.enabled=false");
    assertThat(settings.table("shop", "item").enabled()).isFalse();
    assertThat(settings.table("shop", "other").enabled()).isTrue();
  }

  @Test
  void aTableStaysOnOnlyIfTheFileStillSaysSo() throws Exception {
    assertThat(afterSaving(ITEM_ON + OFF, ITEM_ON + TYPO + OFF).enabled()).isTrue();
    assertThat(afterSaving(ITEM_ON + OFF, TYPO + OFF).enabled()).isFalse();
  }

  @Test
  void aFileWithAMistakeSwitchesNothingOn() throws Exception {
    assertThat(afterSaving(OFF, TYPO + ITEM_ON + "lockstep.enabled=true").enabled()).isFalse();
  }

  @Test
  void aLaterLineThatUndoesItGetsAWarning() throws Exception {
    Files.writeString(file(), OFF + "\nlockstep.enabled=true");
    List<String> warnings = new ArrayList<>();

    Settings settings =
        Sources.read(Map.of("lockstep.config", file().toString()), Map.of()).load(warnings::add);

    assertThat(settings.enabled()).isTrue();
    assertThat(warnings).singleElement().asString().startsWith("lockstep.enabled is given twice");
  }

  private Path file() {
    return folder.resolve("live.properties");
  }

  private Settings afterSaving(String good, String wrong) throws IOException, SettingsException {
    return afterSaving(good, wrong.getBytes(ISO_8859_1));
  }

  private Settings afterSaving(String good, byte[] wrong) throws IOException, SettingsException {
    Path file = Files.writeString(file(), good);
    Sources sources = Sources.read(Map.of("lockstep.config", file.toString()), Map.of());
    Settings last = sources.load(warning -> {});
    Files.write(file, wrong);
    assertThatThrownBy(() -> sources.load(warning -> {})).isInstanceOf(SettingsException.class);
    return sources.switchedOffFrom(last);
  }
}
