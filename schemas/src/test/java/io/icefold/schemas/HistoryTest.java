package io.icefold.schemas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefold.schemas.SourceType.Kind;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              NestedField.required(1, "id", Types.IntegerType.get()),
              NestedField.optional(2, "b", Types.IntegerType.get()),
              NestedField.optional(3, "s", Types.LongType.get())),
          Set.of(1));

  /** As the first release stores it, with a property that a later one might add. */
  private static final String STORED =
      """
      {"version":1,"style":"ENVELOPE","manySources":false,"later":true,
       "eras":[
        {"since":{"micros":1,"major":1,"minor":1,"logMillis":1,"partition":0,"offset":0},"origin":"o",
         "members":[{"name":"id","column":"id","type":"int"},{"name":"a","column":"b","type":"int"}]},
        {"since":{"micros":9,"major":9,"minor":9,"logMillis":9,"partition":0,"offset":9},"origin":"o",
         "members":[{"name":"id","column":"id","type":"int"},{"name":"b","column":"b","type":"int"},
          {"name":"s","column":"s","type":"int","past":{"value":{"type":"int","json":"5"},"certain":true}}]}],
       "notes":[{"column":"b","aliases":["a"]},{"column":"s","fill":{"type":"int","json":"5"}}]}""";

  @Test
  void storedFormatIsReadAndWrittenUnchanged() throws IOException {
    ObjectNode expected = (ObjectNode) JsonUtil.mapper().readTree(STORED);
    expected.remove("later");
    assertThat(JsonUtil.mapper().readTree(History.parse(STORED).toJson())).isEqualTo(expected);
  }

  @Test
  void olderShapeIsMappedByTheStoredHistory() {
    SourceType older =
        SourceType.struct(
            Stream.of("id", "a")
                .map(name -> SourceField.part(name, SourceType.of(Kind.INT)))
                .toList());
    TableMapping mapping = new TableMapping(SourceRules.DEFAULTS, new TableSchema(SCHEMA, STORED));
    Binding row =
        mapping.bind(older, mapping.timeline(older).eraOf(new Stamp(2, 2, 2, 2, 1, 0)), true);
    assertThat(row.fields()).extracting(field -> field.target().name()).containsExactly("id", "b");
    assertThat(row.fills()).isEqualTo(Map.of(2, 5L));
  }

  @Test
  void laterOrDamagedHistoryStops() {
    assertThatThrownBy(() -> History.parse("{\"version\":2}"))
        .hasMessageContaining("later release");
    assertThatThrownBy(() -> History.parse("{")).hasMessageContaining("cannot be read");
  }

  @Test
  void positionOrdersStampsUnlessAFailoverResetIt() {
    Stamp mark = new Stamp(1_000_000_000, 50, 50, 0, 0, 0);
    assertThat(new Stamp(1_000_000_100, 50, 49, 9, 1, 0).isBefore(mark)).isTrue();
    assertThat(new Stamp(2_000_000_000, 1, 1, 9, 1, 0).isBefore(mark)).isFalse();
  }
}
