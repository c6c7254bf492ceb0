package io.icefold.columns;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PartitionerTest {
  private static final Schema SCHEMA = RandomRows.EVERYTHING;

  static Stream<PartitionSpec> specs() {
    return Stream.<UnaryOperator<PartitionSpec.Builder>>of(
            spec -> spec,
            spec -> spec.identity("c0").identity("odd name 9").identity("c24").identity("c28"),
            spec -> spec.bucket("c4", 4).bucket("odd name 23", 3).bucket("c24", 2).bucket("c36", 2),
            spec -> spec.truncate("c22", 2).truncate("odd name 3", 1_000).truncate("c28", 1),
            spec -> spec.year("c10").month("odd name 15").day("c16").hour("c18"),
            spec -> spec.alwaysNull("c2").identity("point.label"))
        .map(fields -> fields.apply(PartitionSpec.builderFor(SCHEMA)).build());
  }

  @ParameterizedTest
  @MethodSource("specs")
  void agreesWithIceberg(PartitionSpec spec) {
    Random random = new Random(spec.fields().size());
    List<StructLike> rows = RandomRows.rows(SCHEMA, 1_500, random);
    int[] which = IntStream.range(0, rows.size()).filter(row -> row % 7 != 0).toArray();
    Partitioner partitioner = new Partitioner(SCHEMA, spec);

    int[] numbers = partitioner.assign(RandomRows.buffer(SCHEMA, rows), which);

    PartitionKey key = new PartitionKey(spec, SCHEMA);
    Set<Object> distinct = new HashSet<>();
    for (int i = 0; i < which.length; i++) {
      key.partition(rows.get(which[i]));
      Object expected = RandomRows.plainValue(key);
      assertThat(RandomRows.plainValue(partitioner.partition(numbers[i]))).isEqualTo(expected);
      distinct.add(expected);
    }
    assertThat(partitioner.count()).isEqualTo(distinct.size());
  }
}
