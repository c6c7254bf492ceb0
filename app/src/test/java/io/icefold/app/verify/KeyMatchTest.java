package io.icefold.app.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyMatchTest {
  @ParameterizedTest
  @ValueSource(longs = {1 << 30, 10_000})
  void anyBudgetFindsTheSameKeys(long budget) {
    List<String> found = new ArrayList<>();
    try (KeyFiles table = new KeyFiles();
        KeyFiles source = new KeyFiles()) {
      for (int i = 0; i < 20_000; i++) {
        table.add("ключ" + i, i);
        source.add("ключ" + i, i == 77 ? 0 : i);
      }
      table.add("only here", 0);
      source.add("only there", 0);
      table.add("ключ5", 5);
      source.add("ключ6", 6);

      table.duplicates(budget, key -> found.add("DUPLICATE " + key));
      int slices = KeyFiles.slices(budget, table, source);
      for (int slice = 0; slice < slices; slice++) {
        found.addAll(
            KeyMatch.suspects(
                table, source, slice, slices, key -> found.add("SOURCE_DUPLICATE " + key)));
      }
    }

    assertThat(found)
        .containsExactlyInAnyOrder(
            "ключ77", "only here", "only there", "DUPLICATE ключ5", "SOURCE_DUPLICATE ключ6");
  }
}
