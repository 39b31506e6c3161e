package dev.lockstep.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the sources of settings said when a connection was asked for. Only the file that {@code
 * lockstep.config} names is left to be read, and may be read again. Equal when they said the same.
 */
public final class Sources {
  private static final String RESOURCE = "lockstep.properties";
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final int MAX_FILE_BYTES = 1 << 20;

  /** The lines that the file beats, and those that beat it. Each list has its weakest first. */
  private final List<SettingLine> weaker = new ArrayList<>();

  private final List<SettingLine> stronger = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private @Nullable SettingLine config;

  Sources(
      Map<String, String> variables,
      Map<String, String> connectionProperties,
      Map<String, String> urlParameters)
      throws SettingsException {
    ApplicationSettings application = ApplicationSettings.current();
    weaker.addAll(classPath(warnings::add));
    weaker.addAll(application.ordinary);
    stronger.addAll(Variables.parse(variables, warnings::add));
    stronger.addAll(shared(toMap(System.getProperties()), "the system properties"));
    stronger.addAll(application.overriding);
    stronger.addAll(shared(connectionProperties, "the connection properties"));
    stronger.addAll(shared(urlParameters, "the URL"));
    for (SettingLine line : around(List.of())) {
      if (line.setting.equals(Setting.CONFIG)) {
        config = line.text.isEmpty() ? null : line;
      }
    }
  }

  /** Reads every source but the file. In the two maps, other people's keys are ignored. */
  public static Sources read(
      Map<String, String> connectionProperties, Map<String, String> urlParameters)
      throws SettingsException {
    return new Sources(System.getenv(), connectionProperties, urlParameters);
  }

  /** Whether no source has any setting. */
  public boolean isEmpty() {
    return weaker.isEmpty() && stronger.isEmpty();
  }

  /** The path that {@code lockstep.config} gives; null if there is none. */
  public @Nullable String file() {
    return config == null ? null : config.text;
  }

  /**
   * Reads the file, and returns the settings in force.
   *
   * @param warn is told of each variable or line that has no effect
   */
  public Settings load(Consumer<String> warn) throws SettingsException {
    List<SettingLine> file = config == null ? List.of() : readFile(config, warn);
    Settings settings = Settings.of(around(file));
    warnings.forEach(warn);
    for (SettingLine line : file) {
      stronger.stream()
          .filter(line::hasKeyOf)
          .reduce((first, second) -> second)
          .filter(winner -> !winner.text.equalsIgnoreCase(line.text))
          .ifPresent(
              winner -> warn.accept(line + " has no effect, since " + winner + " beats it."));
    }
    return settings;
  }

  /**
   * The settings to go on with when the file has a mistake, in which only {@code enabled=false}
   * counts. So the off switch works whatever else the file holds.
   *
   * @param last the settings in force, which these sources gave
   */
  public Settings switchedOffFrom(Settings last) {
    List<SettingLine> now = enabledLines();
    List<SettingLine> file =
        new ArrayList<>(last.lines.subList(weaker.size(), last.lines.size() - stronger.size()));
    if (now.stream().anyMatch(line -> line.table == null && line.setsEnabled(false))) {
      // A table stays on only if the file still says so.
      file.removeIf(
          line ->
              line.setsEnabled(true)
                  && now.stream().noneMatch(on -> on.hasKeyOf(line) && on.setsEnabled(true)));
    }
    for (SettingLine line : now) {
      if (line.setsEnabled(false)) {
        file.removeIf(line::hasKeyOf);
        file.add(line);
      }
    }
    return new Settings(around(file));
  }

  /** What the sources say if only the {@code enabled} lines of the file count. */
  public Settings loadOnlyEnabled() throws SettingsException {
    return Settings.of(around(enabledLines()));
  }

  private List<SettingLine> enabledLines() {
    if (config == null) {
      return List.of();
    }
    try (InputStream bytes = Files.newInputStream(Path.of(config.text))) {
      return EnabledLines.in(bytes.readNBytes(MAX_FILE_BYTES), "the file " + config.text);
    } catch (IOException | InvalidPathException toldByLoad) {
      return List.of();
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Sources
        && weaker.equals(((Sources) other).weaker)
        && stronger.equals(((Sources) other).stronger);
  }

  @Override
  public int hashCode() {
    return 31 * weaker.hashCode() + stronger.hashCode();
  }

  private List<SettingLine> around(List<SettingLine> file) {
    List<SettingLine> all = new ArrayList<>(weaker);
    all.addAll(file);
    all.addAll(stronger);
    return all;
  }

  private static List<SettingLine> classPath(Consumer<String> warn) throws SettingsException {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    URL resource = context == null ? null : context.getResource(RESOURCE);
    if (resource == null) {
      resource = Sources.class.getResource("/" + RESOURCE);
    }
    if (resource == null) {
      return List.of();
    }
    String source = RESOURCE + " on the class path";
    try {
      URLConnection connection = resource.openConnection();
      // A cached jar would stay open after its application is undeployed.
      connection.setUseCaches(false);
      try (InputStream bytes = connection.getInputStream()) {
        return parse(bytes, source, warn);
      }
    } catch (IOException e) {
      throw new SettingsException(
          "Cannot read " + source + ": " + e, "Cannot read " + source + ".", e);
    }
  }

  private static List<SettingLine> readFile(SettingLine config, Consumer<String> warn)
      throws SettingsException {
    List<SettingLine> entries;
    try (InputStream bytes = Files.newInputStream(Path.of(config.text))) {
      entries = parse(bytes, "the file " + config.text, warn);
    } catch (NoSuchFileException e) {
      Path missing = Path.of(config.text).toAbsolutePath();
      throw new SettingsException(
          config + " names a file that does not exist: " + missing, "The file does not exist.", e);
    } catch (IOException | InvalidPathException e) {
      throw new SettingsException(
          config + " names a file that cannot be read: " + e, "The file cannot be read.", e);
    }
    for (SettingLine entry : entries) {
      if (entry.setting.equals(Setting.CONFIG)) {
        throw entry.mistake("", " is not allowed: that file cannot name another.");
      }
    }
    return entries;
  }

  /** A file is Lockstep's alone, so a key without the prefix is a mistake. */
  private static List<SettingLine> parse(InputStream in, String source, Consumer<String> warn)
      throws IOException, SettingsException {
    byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
    if (bytes.length > MAX_FILE_BYTES) {
      throw unreadable(source, "it is larger than 1 MB.", null);
    }
    Properties properties =
        new Properties() {
          @Override
          public synchronized @Nullable Object put(Object key, Object value) {
            Object earlier = super.put(key, value);
            if (earlier != null && !earlier.equals(value) && Settings.isLockstepKey((String) key)) {
              warn.accept(key + " is given twice in " + source + ". The later line counts.");
            }
            return earlier;
          }
        };
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      properties.load(new StringReader(text.replace(BYTE_ORDER_MARK, "")));
    } catch (CharacterCodingException e) {
      throw unreadable(source, "it is not UTF-8. Save it as UTF-8.", e);
    } catch (IllegalArgumentException e) {
      throw unreadable(source, "it has a bad \\u escape. Write a backslash as \\\\.", e);
    }
    return SettingLine.parseAll(toMap(properties), source);
  }

  private static SettingsException unreadable(
      String source, String why, @Nullable Exception cause) {
    return new SettingsException(
        "Cannot read " + source + ": " + why, "Cannot read the file: " + why, cause);
  }

  /** A source that holds other people's keys too. */
  private static List<SettingLine> shared(Map<String, String> values, String source)
      throws SettingsException {
    Map<String, String> ours = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (Settings.isLockstepKey(key)) {
            ours.put(key, value);
          }
        });
    return SettingLine.parseAll(ours, source);
  }

  private static Map<String, String> toMap(Properties properties) {
    Map<String, String> map = new TreeMap<>();
    for (String key : properties.stringPropertyNames()) {
      map.put(key, properties.getProperty(key, ""));
    }
    return map;
  }
}
