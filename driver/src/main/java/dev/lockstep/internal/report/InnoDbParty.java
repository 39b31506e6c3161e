package dev.lockstep.internal.report;

import dev.lockstep.internal.log.Masks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One transaction of a deadlock in InnoDB's status. */
final class InnoDbParty {
  String transaction = "";
  long session = -1;
  String query = "";
  long seconds;

  /** As the server has it, with its values. */
  final StringBuilder statement = new StringBuilder();

  /** Only those that are in another's way; MySQL 5.7 lists none for the first transaction. */
  final List<InnoDbLock> holds = new ArrayList<>();

  @Nullable InnoDbLock wants;

  String maskedStatement() {
    return Masks.mySql(statement.toString());
  }

  /** Whether the statement has one of these words, outside its literals. */
  boolean says(String... words) {
    String any = Arrays.stream(words).map(Pattern::quote).collect(Collectors.joining("|"));
    return Pattern.compile("(?iU)(?<![\\w$])(" + any + ")(?![\\w$])")
        .matcher(maskedStatement())
        .find();
  }

  boolean startsWith(String... verbs) {
    String text = maskedStatement().toUpperCase(Locale.ROOT);
    return Arrays.stream(verbs).anyMatch(text::startsWith);
  }
}
