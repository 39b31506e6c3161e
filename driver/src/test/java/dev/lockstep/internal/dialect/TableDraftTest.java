package dev.lockstep.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.schema.Column;
import dev.lockstep.internal.schema.ColumnType;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableDraftTest {
  @Test
  void aMarkPassesThroughAChainOfGeneratedColumns() {
    TableDraft draft = draft("a", "b", "c", "d");
    draft.generated("b", "a + 1");
    draft.generated("c", "b + 1");
    draft.mark("c", Column.Mark.UNIQUE);

    assertThat(draft.finish().columns())
        .filteredOn(column -> column.is(Column.Mark.UNIQUE))
        .map(Column::name)
        .containsExactly("a", "b", "c");
  }

  @Test
  void aKeyOnAnUnknownColumnLeavesTheFactsUnknown() {
    TableDraft draft = draft("a");
    draft.key(List.of("a", "hidden"));

    assertThat(draft.finish()).isNull();
  }

  private static TableDraft draft(String... columns) {
    TableDraft draft = new TableDraft();
    for (String column : columns) {
      draft.add(column, column, ColumnType.UNLIMITED);
    }
    return draft;
  }
}
