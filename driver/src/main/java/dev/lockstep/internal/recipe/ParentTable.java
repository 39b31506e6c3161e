package dev.lockstep.internal.recipe;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.TableFacts;
import dev.lockstep.internal.schema.TableId;
import dev.lockstep.internal.sql.Name;
import dev.lockstep.internal.sql.TableName;
import dev.lockstep.internal.transaction.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table whose rows are locked before those of its children. */
final class ParentTable {
  /** The table's full name, quoted. */
  final TableName name;

  final TableFacts facts;
  final List<Column> key;

  /** Names the table alike on every host. */
  final String label;

  private ParentTable(TableName name, TableFacts facts, String label) {
    this.name = name;
    this.facts = facts;
    this.label = label;
    key = facts.key();
  }

  /** Returns null if the catalog cannot be read, or the table has no primary key. */
  static @Nullable ParentTable of(Transaction transaction, TableName table) throws SQLException {
    TableId id = transaction.catalog().id(table);
    TableFacts facts = transaction.catalog().facts(table);
    if (id == null || facts == null || facts.key().isEmpty()) {
      return null;
    }
    String quote = transaction.sql().connection().getMetaData().getIdentifierQuoteString();
    String name =
        Stream.of(id.schema(), id.name())
            .map(part -> quote + part.replace(quote, quote + quote) + quote)
            .collect(Collectors.joining("."));
    String label = (id.schema() + "." + id.name()).toLowerCase(Locale.ROOT);
    return new ParentTable(TableName.parse(name, transaction.dialect().syntax(name)), facts, label);
  }

  /** Finds the table that a setting names; null if that cannot be told. */
  static @Nullable ParentTable named(Transaction transaction, Parent setting, TableName child)
      throws SQLException, WrongParent {
    TableName table = parse(transaction, setting, child);
    ParentTable parent = of(transaction, table);
    if (parent == null && transaction.catalog().facts(table) != null) {
      throw new WrongParent(setting, "table " + table + " has no primary key");
    } else if (parent == null && transaction.catalog().isMissing(table)) {
      throw new WrongParent(
          setting, "table " + table + " does not exist, or this user cannot see it");
    } else if (parent != null && parent.key.size() != setting.columns().size()) {
      String has = "the primary key of " + table + " has " + parent.key.size() + " column(s)";
      throw new WrongParent(setting, has + ", and the setting gives " + setting.columns().size());
    }
    return parent;
  }

  /** The child's columns that a setting names. */
  static List<Column> columns(Parent setting, TableName child, TableFacts facts)
      throws WrongParent {
    List<Column> columns = new ArrayList<>();
    for (String name : setting.columns()) {
      Column column = facts.column(name);
      if (column == null) {
        throw new WrongParent(setting, "table " + child + " has no column " + name);
      }
      columns.add(column);
    }
    return columns;
  }

  /** A parent that is named with no schema is in the one that the statement gives its child. */
  private static TableName parse(Transaction transaction, Parent setting, TableName child)
      throws SQLException, WrongParent {
    List<Name> parts = child.parts();
    String text =
        parts.size() > 1 && !setting.table().contains(".")
            ? parts.get(parts.size() - 2).sql() + "." + setting.table()
            : setting.table();
    try {
      return TableName.parse(text, transaction.dialect().syntax(text));
    } catch (IllegalArgumentException e) {
      throw new WrongParent(setting, setting.table() + " is not a table's name");
    }
  }
}
