package io.icefold.ingest.decode;

import static io.icefold.ingest.decode.Source.postgres;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.SourceRules.From;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest {
  private final DecodedTable table = new DecodedTable();

  /** Twice, since the full parser reads the first record and a scanner the second. */
  private void assertStored(TestRecord record, String type, String stored) {
    for (int i = 0; i < 2; i++) {
      assertThat(table.feed(record).rows("c")).containsExactly(stored);
    }
    assertThat(table.columns())
        .isEqualTo("id:" + table.definition().schema().findType("id") + ",c:" + type);
  }

  private static TestRecord typed(String type, String value) {
    return postgres("id:int32", "c:" + type + "?").insert(1, "{'id':1,'c':" + value + "}");
  }

  private static TestRecord untyped(String value) {
    return TestRecord.of("{'id':1}", "{'id':1,'c':" + value + "}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int64                       | -9223372036854775808               | long           | -9223372036854775808
          double                      | -0.0                               | double         | -0.0
          double                      | '-Infinity'                        | double         | -Infinity
          float                       | 1.00000017881393432617187499       | float          | 1.0000001
          decimal(5,-2)               | 'AQ=='                             | decimal(7,0)   | 100
          decimal(2,5)                | 'AQ=='                             | decimal(5,5)   | 0.00001
          decimal(18,0)               | '8h9JTFicAAE='                     | decimal(18,0)  | -999999999999999999
          decimal(10,2)               | 10.5                               | decimal(10,2)  | 10.50
          decimal(39,3)               | 'AQ=='                             | string         | 0.001
          int64/time.Timestamp        | -1                                 | timestamp      | -1000
          int64/time.NanoTimestamp    | -1000                              | timestamp      | -1
          int64/time.NanoTime         | 2000                               | time           | 2
          int64/time.MicroTime        | 86400000000                        | time           | 86399999999
          int64/time.Timestamp        | 9223372036825200000                | timestamp      | 9223372036854775807
          int32/time.Date             | -2147472691                        | date           | -2147483647
          string/time.ZonedTimestamp  | '-infinity'                        | timestamptz    | -9223372036854775807
          string/time.ZonedTimestamp  | '1970-01-01T05:44:59.5+05:45'      | timestamptz    | -500000
          string/time.ZonedTimestamp  | '+10000-01-01T00:00:00Z'           | timestamptz    | 253402300800000000
          string/time.IsoDate         | '1969-12-31Z'                      | date           | -1
          string/time.IsoTime         | '00:01Z'                           | time           | 60000000
          [string]                    | []                                 | list<string>   | []
          """)
  void schemaGivesTypeAndExactValue(String source, String value, String type, String stored) {
    assertStored(typed(source, value), type, stored);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          int64/time.MicroTime        | -5400000000              | -01:30:00.000000
          int64/time.MicroTime        | 3020399000000            | 838:59:59.000000
          int64/time.NanoTimestamp    | 1234567                  | 1970-01-01T00:00:00.001234567
          string/time.ZonedTimestamp  | '2024-02-30T00:00:00Z'   | 2024-02-30T00:00:00Z
          string/data.Uuid            | 'secret'                 | secret
          decimal(2,0)                | 'MDk='                   | 12345
          """)
  void valueWithoutAFormIsRefusedUntilTakenAsText(String source, String value, String text) {
    assertThatThrownBy(() -> table.feed(typed(source, value)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("`columns: {c: string}`")
        .hasMessageNotContaining(value.replace("'", ""));
    table.rules.column("c", "string", null);
    assertStored(typed(source, value), "string", text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          decimal(12,2)  | BASE64 | '/tQ='                      | -3.00
          decimal(12,2)  | TEXT   | '1234'                      | 1234.00
          decimal(12,3)  |        | '0.001'                     | 0.001
          decimal(12,2)  |        | 1E+2                        | 100.00
          decimal(12,2)  |        | {'scale':1,'value':'AQ=='}  | 0.10
          timestamp      | MILLIS | 1500                        | 1500000
          timestamp_ns   | NANOS  | 1500                        | 1500
          timestamptz    |        | '1970-01-01 01:00:00+01'    | 0
          date           |        | 19782                       | 19782
          date           | MILLIS | -86400000                   | -1
          binary         |        | 'AP8='                      | 00ff
          long           | BASE64 | '/tQ='                      | -300
          string         | BASE64 | 'w6k='                      | é
          long           | TEXT   | '9007199254740993'          | 9007199254740993
          double         |        | 0.12345678901234567890123   | 0.12345678901234568
          string         |        | {'a':[1.50,null]}           | {"a":[1.50,null]}
          """)
  void columnsTypeRecordsWithoutASchema(String type, From from, String value, String stored) {
    table.rules.column("c", type, from);
    assertStored(untyped(value), type, stored);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          decimal(12,2) | 'BBo=' | {type: 'decimal(12,2)', from: base64}
          timestamp     | 1      | {type: timestamp, from: micros}
          binary        | 'ab12' | {type: binary, from: base64}
          """)
  void unitsAndEncodingsAreNotGuessed(String type, String value, String line) {
    table.rules.column("c", type, null);
    assertThatThrownBy(() -> table.feed(untyped(value)))
        .isExactlyInstanceOf(IcefoldException.class)
        .hasMessageContaining(line);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          decimal(12,2) | 0.001
          decimal(38,0) | 123456789012345678901234567890123456789
          decimal(12,2) | 1e999999999
          decimal(12,2) | 1e-140000
          int           | 2147483648
          long          | 1.5
          boolean       | 2
          date          | 1709210096789
          timestamptz   | '2024-01-01T00:00:00'
          timestamp     | '2024-01-01T00:00:00+02:00'
                        | 99999999999999.99
                        | 1e999
          """)
  void nothingIsRoundedOrCut(String type, String value) {
    if (type != null) {
      table.rules.column("c", type, null);
    }
    assertThatThrownBy(() -> table.feed(untyped(value)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("'c'");
  }

  @Test
  void decimalsSentAsStringsTakeTheConfiguredType() {
    table.rules.column("c", "decimal(8,2)", null);
    assertStored(typed("string", "'1234'"), "decimal(8,2)", "1234.00");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          string              | 'kept'  | '__debezium_unavailable_value'
          string              | 'kept'  | '5f5f646562657a69756d5f756e617661696c61626c655f76616c7565'
          bytes               | 'AQ=='  | 'X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=='
          [string]            | ['a']   | ['__debezium_unavailable_value']
          [string/data.Uuid]  | []      | ['b68a35a7-17ad-35b3-af2a-ae46edb4545a']
          """)
  void placeholderLeavesAGap(String type, String value, String placeholder) {
    List<String> before = table.feed(typed(type, value)).rows("c");
    assertThat(table.feed(typed(type, placeholder)).rows("c")).isEqualTo(before);
    assertThat(table.change.hasGaps).isTrue();
  }
}
