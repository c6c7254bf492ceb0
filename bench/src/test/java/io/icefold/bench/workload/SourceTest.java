package io.icefold.bench.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SourceTest {
  @ParameterizedTest
  @EnumSource(Workload.Pattern.class)
  void theDigestIsThatOfTheEventsReplayed(Workload.Pattern changes) {
    Workload workload = Workload.parse("--events 3000 --key composite --changes " + changes);
    Source source = new Source(workload, 0);
    Map<List<Object>, Object[]> rows = new HashMap<>();
    for (int i = 0; i < workload.events; i++) {
      Source.Event event = source.next();
      List<Object> key = List.of(event.key());
      assertThat(event.before()).isEqualTo(rows.get(key));
      rows.compute(key, (same, old) -> event.after());
    }

    Digest replayed = Digest.EMPTY;
    for (Object[] row : rows.values()) {
      replayed = replayed.plus(workload.rowType(), row);
    }
    assertThat(source.digest()).isEqualTo(replayed);
  }

  @ParameterizedTest
  @CsvSource({"narrow,12", "wide,40", "thousand,1000", "sensor,4"})
  void everyColumnCountsInTheDigest(String shape, int columns) {
    Workload workload = Workload.parse("--shape " + shape);
    Types.StructType type = workload.rowType();
    Source source = new Source(workload, 0);
    Object[] row = source.next().after();
    Object[] other = source.next().after();

    assertThat(row).hasSize(columns);
    for (int i = 0; i < columns; i++) {
      Object[] changed = row.clone();
      changed[i] = other[i];
      assertThat(Digest.EMPTY.plus(type, changed).equals(Digest.EMPTY.plus(type, row)))
          .isEqualTo(Objects.deepEquals(row[i], other[i]));
    }
  }
}
