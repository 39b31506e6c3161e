package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.log.LogText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One lock as InnoDB's status prints it. */
final class InnoDbLock {
  enum Kind {
    RECORD("record"),
    GAP("gap"),
    NEXT_KEY("next-key"),
    INSERT_INTENTION("insert intention"),
    TABLE("table");

    private final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  private static final String NAME = "[`\"]((?:[^`\"]|``|\"\"){1,200}+)[`\"]";
  private static final Pattern HEADER =
      Pattern.compile(
          "(?:RECORD LOCKS (space id \\d+ page no \\d+) n bits \\d+ index (.{1,200}?) of|TABLE LOCK)"
              + " table "
              + NAME
              + "\\."
              + NAME
              + ".*? trx id (\\w+) lock[ _]mode ([A-Z-]+)(.*)");
  private static final Pattern RECORD = Pattern.compile("Record lock, heap no (\\d+)");
  private static final Pattern FIELD = Pattern.compile(" *\\d+: (?:len \\d+; )?(.*?);*");

  /** The record that stands for the end of a page. A lock on it covers only the gap before it. */
  private static final String SUPREMUM = "1";

  private static final int MAX_FIELDS = 4;

  final String schema;
  final String table;

  /** Empty for a lock on the table. */
  final String index;

  final String transaction;
  final boolean waiting;

  private final String mode;
  private final String page;
  private final String flags;
  private final List<String> fields = new ArrayList<>();
  private String record = "";
  private int records;

  private InnoDbLock(Matcher header) {
    page = Objects.requireNonNullElse(header.group(1), "");
    index = Objects.requireNonNullElse(header.group(2), "").replace("`", "");
    schema = header.group(3).replace("``", "`");
    table = header.group(4).replace("``", "`");
    transaction = header.group(5);
    mode = header.group(6);
    flags = header.group(7);
    waiting = flags.contains("waiting");
  }

  /** Returns null unless the line starts a lock. */
  static @Nullable InnoDbLock parse(String line) {
    Matcher header = HEADER.matcher(line);
    return header.matches() ? new InnoDbLock(header) : null;
  }

  /** Reads a line that follows the header. */
  void read(String line) {
    Matcher heap = RECORD.matcher(line);
    Matcher field = FIELD.matcher(line);
    if (heap.lookingAt()) {
      record = records++ == 0 ? heap.group(1) : record;
    } else if (records == 1 && fields.size() < MAX_FIELDS && field.matches()) {
      fields.add(field.group(1));
    }
  }

  Kind kind() {
    if (index.isEmpty()) {
      return Kind.TABLE;
    } else if (flags.contains("insert intention")) {
      return Kind.INSERT_INTENTION;
    } else if (flags.contains("rec but not gap")) {
      return Kind.RECORD;
    }
    return flags.contains("gap before rec") || (records == 1 && record.equals(SUPREMUM))
        ? Kind.GAP
        : Kind.NEXT_KEY;
  }

  String tableName() {
    return table.toLowerCase(Locale.ROOT);
  }

  boolean isShared() {
    return mode.equals("S");
  }

  boolean isPrimary() {
    return index.equals("PRIMARY") || isOnHiddenKey();
  }

  /** InnoDB makes such a key for a table that has none. */
  boolean isOnHiddenKey() {
    return index.equals("GEN_CLUST_INDEX");
  }

  /** Identifies the first record that it covers. */
  String place() {
    return page + " heap no " + record;
  }

  String describe(boolean showValues) {
    return String.format("%s %s lock on %s.%s", mode, kind().title, schema, table)
        + (index.isEmpty() ? "" : ", index " + index)
        + (showValues && !fields.isEmpty() ? ", at " + LogText.shorten(fields.toString()) : "");
  }
}
