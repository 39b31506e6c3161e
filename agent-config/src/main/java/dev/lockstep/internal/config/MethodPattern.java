package dev.lockstep.internal.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The full name of a package, a class or a method, which stands for every method within it. */
public final class MethodPattern {
  private static final String START = "\\p{javaJavaIdentifierStart}";
  private static final String PART = "\\p{javaJavaIdentifierPart}";

  /** The first name has no wildcard, so that no pattern takes in every library's methods. */
  private static final Pattern SYNTAX =
      Pattern.compile(START + PART + "*+(?:\\.[*" + START + "][*" + PART + "]*+)*+");

  /** Taken for a package, one of these would look as if it had switched something on or off. */
  private static final Pattern SWITCH = Pattern.compile("(?i)true|false|on|off");

  private final String text;
  private final Pattern names;

  private MethodPattern(String text) {
    this.text = text;
    String own =
        Arrays.stream(dotted(text).split("\\*", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining("[^.]*"));
    names = Pattern.compile(own + "(?:\\..*)?");
  }

  /** Reads a list with commas between; empty if any of it is not a pattern. */
  public static Optional<List<MethodPattern>> parseAll(String list) {
    List<MethodPattern> patterns = new ArrayList<>();
    for (String item : list.isEmpty() ? new String[0] : list.split(",", -1)) {
      String text = item.strip();
      if (!SYNTAX.matcher(text).matches()
          || text.contains("**")
          || SWITCH.matcher(text).matches()) {
        return Optional.empty();
      }
      patterns.add(new MethodPattern(text));
    }
    return Optional.of(List.copyOf(patterns));
  }

  /** Takes a class's name, a dot and a method's name. */
  public boolean matches(String method) {
    return names.matcher(dotted(method)).matches();
  }

  /** A nested class may be written as in source code or as in a stack trace. */
  private static String dotted(String name) {
    return name.replace('$', '.');
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MethodPattern && text.equals(((MethodPattern) other).text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
