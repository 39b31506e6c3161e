package dev.lockstep.internal.risk;

import dev.lockstep.internal.config.Parent;
import dev.lockstep.internal.config.TableSettings;
import dev.lockstep.internal.locking.KeyOperands;
import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ForeignKey;
import dev.lockstep.internal.schema.TableFacts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the catalog and the settings say of a table. Names are in lower case. Immutable. */
final class Table {
  final String name;
  final List<String> key;
  final List<ForeignKey> foreignKeys;
  final TableSettings settings;

  private final @Nullable TableFacts facts;

  Table(
      String name,
      @Nullable TableFacts facts,
      List<ForeignKey> foreignKeys,
      TableSettings settings) {
    this.name = name;
    this.facts = facts;
    this.foreignKeys = foreignKeys;
    this.settings = settings;
    key = facts == null ? List.of() : KeyOperands.names(facts.key());
  }

  boolean hasRowLocks() {
    return facts == null || !facts.is(TableFacts.Mark.NOT_TRANSACTIONAL);
  }

  boolean isKey(List<String> columns) {
    return !key.isEmpty() && columns.containsAll(key);
  }

  boolean isUnique(String column) {
    return key.contains(column) || has(column, Column.Mark.UNIQUE);
  }

  boolean isIndexed(String column) {
    return isUnique(column) || has(column, Column.Mark.INDEXED);
  }

  /** Names the columns that an INSERT with no list of them gives by number. */
  List<String> names(List<String> columns) {
    List<String> all = new ArrayList<>();
    for (Column column : facts == null ? List.<Column>of() : facts.columns()) {
      if (!column.is(Column.Mark.INVISIBLE)) {
        all.add(column.name());
      }
    }
    List<String> names = new ArrayList<>(columns);
    for (int i = 0; i < all.size(); i++) {
      Collections.replaceAll(names, "#" + (i + 1), all.get(i));
    }
    return names;
  }

  /** Of the columns that a statement gives, those by which it finds its rows. */
  List<String> identifying(List<String> given, boolean upsert) {
    List<String> unique = new ArrayList<>(given);
    unique.removeIf(column -> !isUnique(column));
    boolean otherUnique = !key.containsAll(unique);
    if (isKey(given) && !(upsert && otherUnique)) {
      return key;
    }
    if (upsert) {
      return unique;
    }
    // A unique column may be only a part of its index, as a tenant is.
    List<String> likely = new ArrayList<>(given);
    likely.removeIf(column -> otherUnique && !isIndexed(column) && !column.endsWith("_id"));
    return likely;
  }

  boolean belongsTo(String parent) {
    return !columnsOf(parent).isEmpty();
  }

  /** The columns that name a row's parent there. Many schemas show that only by a column's name. */
  List<String> columnsOf(String parent) {
    return Stream.concat(
            foreignKeys.stream()
                .filter(foreign -> foreign.refersTo(parent))
                .map(key -> key.columns),
            Stream.of(parent, parent.replaceAll("^t_|s$", ""))
                .map(each -> each + "_id")
                .filter(column -> facts != null && facts.column(column) != null)
                .map(List::of))
        .findFirst()
        .orElse(List.of());
  }

  /** The table that its {@code parent} setting names. */
  @Nullable String configuredParent() {
    Parent parent = settings.parent();
    return parent == null || !settings.enabled()
        ? null
        : parent.simpleName().toLowerCase(Locale.ROOT);
  }

  private boolean has(String name, Column.Mark mark) {
    Column column = facts == null ? null : facts.column(name);
    return column != null && column.is(mark);
  }
}
