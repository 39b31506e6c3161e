package dev.lockstep.internal.dialect.mysql;

import dev.lockstep.internal.dialect.Identifiers;
import dev.lockstep.internal.dialect.TableDraft;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table as SHOW CREATE TABLE prints it. That is the only description which sees temporary tables,
 * and the only one which MySQL 8 gives without starting the transaction's snapshot.
 */
final class MySqlDefinition {
  private static final Pattern TABLE = Pattern.compile("CREATE ((?:GLOBAL )?TEMPORARY )?TABLE ");
  private static final Pattern NEXT_ID = Pattern.compile(" AUTO_INCREMENT=\\d+");
  private static final Pattern INTRODUCER = Pattern.compile("\\b_utf8mb4\\b");
  private static final Set<String> INDEXES =
      Set.of("PRIMARY", "UNIQUE", "KEY", "FULLTEXT", "SPATIAL", "VECTOR");

  final boolean view;
  final boolean temporary;
  private final String text;

  MySqlDefinition(String text) {
    this.text = text;
    Matcher table = TABLE.matcher(text);
    view = !table.lookingAt();
    temporary = !view && table.group(1) != null;
  }

  /** Other engines that claim transactions keep their rows elsewhere, or lock differently. */
  boolean isTransactional() {
    DefinitionClause table = DefinitionClause.of(text);
    return !temporary
        && table.after("ENGINE").get(0).equalsIgnoreCase("InnoDB")
        && !table.has("SEQUENCE");
  }

  /** Changes with the definition, and not with the rows. */
  int fingerprint() {
    // This is done in every check for DDL, and the pattern is slow to search with.
    int first = text.indexOf(" AUTO_INCREMENT=");
    return first < 0
        ? text.hashCode()
        : (text.substring(0, first) + NEXT_ID.matcher(text.substring(first)).replaceAll(""))
            .hashCode();
  }

  /** Adds all that the definition shows to the draft, and returns whether it was understood. */
  boolean describe(TableId id, TableDraft draft) {
    DefinitionClause table = DefinitionClause.of(text);
    draft.markIf(!isTransactional(), TableFacts.Mark.NOT_TRANSACTIONAL);
    draft.markIf(table.has("WITH", "SYSTEM", "VERSIONING"), TableFacts.Mark.HISTORY);
    draft.markIf(table.has("PARTITION", "BY"), TableFacts.Mark.UNORDERED_RANGES);
    for (DefinitionClause item : table.items()) {
      String first = item.get(0);
      if (DefinitionClause.isName(first)) {
        addColumn(item, table, draft);
      } else if (INDEXES.contains(first)) {
        addIndex(item, draft);
      } else if (first.equals("CONSTRAINT")) {
        draft.markIf(names(item.after("REFERENCES"), id), TableFacts.Mark.SELF_REFERENCE);
        if (item.has("UPDATE", "CASCADE")
            || item.has("SET", "NULL")
            || item.has("SET", "DEFAULT")) {
          draft.markInputs(item.after("FOREIGN", "KEY").get(0), Column.Mark.FOLLOWS_PARENT);
        }
      } else if (!first.equals("PERIOD")) {
        return false;
      }
    }
    return table.has("ENGINE");
  }

  private static void addColumn(DefinitionClause column, DefinitionClause table, TableDraft draft) {
    String name = Identifiers.unquote(column.get(0));

    DefinitionClause value = column.after("DEFAULT");
    draft.add(name, Identifiers.backquote(name), MySqlTypes.of(column, table).named(column.get(1)));
    draft.autoIncrementIf(column.has("AUTO_INCREMENT"), name);
    String arguments = DefinitionClause.isGroup(value.get(1)) ? value.get(1) : "";
    draft.defaultsTo(name, value.get(0) + arguments, INTRODUCER);
    draft.markIf(column.has("ON", "UPDATE"), name, Column.Mark.ON_UPDATE);
    draft.markIf(column.has("INVISIBLE"), name, Column.Mark.INVISIBLE);
    if (column.has("AS")) {
      draft.generated(name, column.after("AS").get(0));
    }
  }

  private static void addIndex(DefinitionClause index, TableDraft draft) {
    boolean primary = index.get(0).equals("PRIMARY");
    boolean unique = primary || index.get(0).equals("UNIQUE");
    List<String> columns = new ArrayList<>();
    for (DefinitionClause part : index.items()) {
      draft.markIf(primary && part.has("DESC"), TableFacts.Mark.UNORDERED_RANGES);
      if (part.has("WITHOUT", "OVERLAPS")) {
        // Rows collide on a period, so equal values do not name one row.
        primary = false;
        draft.markInputs(null, Column.Mark.UNIQUE);
        draft.markInputs(null, Column.Mark.INDEXED);
      } else if (!DefinitionClause.isGroup(part.get(0))) {
        String column = Identifiers.unquote(part.get(0));
        columns.add(column);
        draft.markIf(unique, column, Column.Mark.UNIQUE);
        if (primary && DefinitionClause.isGroup(part.get(1))) {
          draft.incomparable(column); // Only a prefix is in the key.
        }
      } else if (unique) {
        draft.markInputs(part.get(0), Column.Mark.UNIQUE);
      }
    }
    columns.forEach(column -> draft.mark(column, Column.Mark.INDEXED));
    draft.markIf(unique && !primary, TableFacts.Mark.SECOND_UNIQUE);
    if (primary) {
      draft.key(columns);
    }
  }

  private static boolean names(DefinitionClause target, TableId id) {
    boolean qualified = target.get(1).equals(".");
    return (!qualified || Identifiers.unquote(target.get(0)).equalsIgnoreCase(id.schema()))
        && Identifiers.unquote(target.get(qualified ? 2 : 0)).equalsIgnoreCase(id.name());
  }
}
