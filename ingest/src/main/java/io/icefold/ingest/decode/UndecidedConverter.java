package io.icefold.ingest.decode;

import io.icefold.schemas.Binding;
import io.icefold.schemas.Selection;
import io.icefold.schemas.Undecided;
import java.util.Map;

/** For a column whose type the first value will decide. That value must go to the planner. */
final class UndecidedConverter extends Converter {
  private final Selection selection;

  UndecidedConverter(Binding binding, int column, Selection selection) {
    super(binding, column);
    this.selection = selection;
  }

  @Override
  void tree(Object value, OpenRow row) {
    if (binding.undecided() == Undecided.EMPTY_OBJECTS
        && Map.of().equals(selection.prune(binding.path(), value))) {
      row.rows.put(column, "{}");
    } else {
      super.tree(value, row);
    }
  }
}
