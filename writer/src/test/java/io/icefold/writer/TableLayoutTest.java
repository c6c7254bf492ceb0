package io.icefold.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.common.IcefoldException;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableLayoutTest {
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              NestedField.required(1, "id", Types.LongType.get()),
              NestedField.optional(2, "created_at", Types.TimestampType.withZone()),
              NestedField.optional(3, "title", Types.StringType.get()),
              NestedField.optional(4, "price(net)", Types.IntegerType.get()),
              NestedField.optional(
                  5,
                  "address",
                  Types.StructType.of(NestedField.optional(6, "city", Types.StringType.get())))),
          Set.of(1));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      title               | identity    | 3
      TITLE               | identity    | 3
      `title`             | identity    | 3
      address.city        | identity    | 6
      price(net)          | identity    | 4
      year(created_at)    | year        | 2
      months(created_at)  | month       | 2
      DAY( created_at )   | day         | 2
      hour("created_at")  | hour        | 2
      bucket(16, id)      | bucket[16]  | 1
      bucket(id,16)       | bucket[16]  | 1
      truncate(4, title)  | truncate[4] | 3
      IDENTITY(title)     | identity    | 3
      """)
  void termMeansTheSameForPartitionsAndOrder(String term, String transform, int column) {
    PartitionField partition = TableLayout.spec(SCHEMA, List.of(term)).fields().get(0);
    SortField sort = TableLayout.sortOrder(SCHEMA, List.of(term)).fields().get(0);
    assertThat(List.of(partition.transform().toString(), sort.transform().toString()))
        .containsOnly(transform);
    assertThat(List.of(partition.sourceId(), sort.sourceId())).containsOnly(column);
  }

  @Test
  void orderTakesDirectionAndNullsAndDefaultsToTheKey() {
    assertThat(
            TableLayout.sortOrder(
                SCHEMA,
                List.of("title DESC", "id  asc nulls last", "day(created_at) desc NULLS FIRST")))
        .isEqualTo(
            SortOrder.builderFor(SCHEMA)
                .desc("title")
                .asc("id", NullOrder.NULLS_LAST)
                .desc(Expressions.day("created_at"), NullOrder.NULLS_FIRST)
                .build());
    assertThat(TableLayout.sortOrder(SCHEMA, List.of()))
        .isEqualTo(SortOrder.builderFor(SCHEMA).asc("id").build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      missing          | Use one of: id, created_at
      day(title)       | of type string
      address          | of type struct
      week(created_at) | Write a column, or year(c)
      bucket(id)       | bucket(n, c)
      bucket(0, id)    | bucket(n, c)
      bucket(16        | put quotes around
      """)
  void badTermIsRefusedWithItsRemedy(String term, String message) {
    assertThatThrownBy(() -> TableLayout.spec(SCHEMA, List.of(term)))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll("'partition-by'", message);
    assertThatThrownBy(() -> TableLayout.sortOrder(SCHEMA, List.of(term)))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll("'sort-by'", message);
  }
}
