package io.icefold.e2e.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Icefold;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type of the recordings is equal to its source, until the source changes by a hair. */
class VerifyTypesTest {
  private Icefold icefold;

  @BeforeEach
  void deploy(@TempDir Path folder) {
    icefold = new Icefold(folder);
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pg-ancient-dates",
        "pg-awkward-names",
        "pg-decimal-string-time-isostring",
        "pg-type-changes",
        "pg-add-drop-column"
      })
  void aTrueCopyHasNoDifference(String recording) throws Exception {
    RecordedSource source = new RecordedSource(icefold, recording, "");

    for (int table = 0; table < source.tables.size(); table++) {
      assertThat(source.verify(table).expect(0).out()).contains("equals its source");
    }
  }

  @Test
  void postgresTypes() throws Exception {
    findsEachChange(
        new RecordedSource(icefold, "pg-types", ""),
        """
        c_bool = false
        c_smallint = 32766
        c_int = NULL
        c_bigint = c_bigint - 1
        c_real = 1.5000001
        c_double = 0.10000000000000002
        c_numeric_10_2 = c_numeric_10_2 + 0.01
        c_numeric_38_10 = c_numeric_38_10 + 1e-10
        c_numeric = c_numeric + 1e-60
        c_money = 1234.57
        c_char = ' ab'
        c_varchar = 'hello'
        c_text = c_text || ' '
        c_bytea = c_bytea || '\\x00'
        c_uuid = 'f79c3e09-677c-4bbd-a479-3f349cb785e8'
        c_date = '2024-03-01'
        c_time = c_time + '1 us'
        c_time3 = c_time3 + '1 ms'
        c_timestamp = c_timestamp + '1 us'
        c_timestamp3 = c_timestamp3 + '1 ms'
        c_timestamptz = c_timestamptz + '1 us'
        c_interval = c_interval + '1 month'
        c_enum = 'ok'
        c_json = '{"b": 1, "a": [1, 2]}'
        c_jsonb = '{"b": 1, "a": {}}'
        c_xml = '<a>y</a>'
        c_inet = '192.0.2.1/31'
        c_cidr = '198.51.100.0/25'
        c_macaddr = '08:00:2b:01:02:04'
        c_hstore = 'a=>1, b=>"NULL"'
        c_bit1 = B'0'
        c_bit12 = B'110000000101'
        c_point = '(-2.25,1.5)'
        c_range = '[1,10]'
        a_int = '{1,0,3}'
        a_text = '{"a,b","",NULL,NULL}'
        a_numeric = '{-2.25,1.50}'
        a_uuid = '{}'
        a_date = '{{2024-02-29,1969-12-31}}'
        a_timestamptz = '{"2024-02-29 12:34:56.789001+00"}'
        a_bool = '{t,f,NULL}'
        a_double = '{1.5,0.25}'
        a_enum = '{sad}'""");
  }

  @Test
  @Tag("soak")
  void mysqlTypes() throws Exception {
    findsEachChange(
        new RecordedSource(icefold, "mysql-types", ""),
        """
        c_tinyint1 = 5
        c_utinyint = 254
        c_uint = c_uint - 1
        c_bigint = c_bigint - 1
        c_ubigint = c_ubigint - 1
        c_float = 1.1000001
        c_double = 0.10000000000000002
        c_decimal = c_decimal + 0.0001
        c_decimal65 = c_decimal65 + 0.000000000000000000000000000001
        c_bit1 = b'0'
        c_bit12 = b'110000000101'
        c_bit64 = x'8000000000000000'
        c_year = 2154
        c_date = '2024-03-01'
        c_time = '-12:34:56.789012'
        c_datetime = '2024-02-29 12:34:57'
        c_datetime6 = '9999-12-31 23:59:59.999998'
        c_timestamp6 = c_timestamp6 + INTERVAL 1 MICROSECOND
        c_char = 'AB'
        c_varchar = 'héllo 🙃'
        c_latin1 = 'cafe'
        c_text = CONCAT(c_text, ' ')
        c_binary = x'000102'
        c_varbinary = x'00ff00'
        c_blob = NULL
        c_enum = 'medium'
        c_set = 'a'
        c_json = '{"b": 1, "a": [1.5, "null", "é"]}'""");
  }

  @Test
  void keysOfEveryTypeAreFoundAgain() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-key-types", "");
    StringBuilder reports = new StringBuilder();
    for (int table = 0; table < source.tables.size(); table++) {
      source.verify(table).expect(0);
    }

    for (String table : List.of("composite", "string", "uuid", "decimal", "binary", "time")) {
      source.database.execute("UPDATE k_" + table + " SET v = v || '!'");
    }
    for (int table = 0; table < source.tables.size(); table++) {
      reports.append(source.verify(table).expect(1).out());
    }

    assertThat(reports)
        .contains(
            "differs: line=11 region=\"x\" in v",
            "differs: k=\"a \" in v",
            "differs: k=\"\" in v",
            "differs: k=-0.128 in v",
            "differs: k=deadbeef in v",
            "differs: day=2024-02-29 at=2024-02-29T12:00:00 in v")
        .doesNotContain("missing", "extra");
  }

  @Test
  void whatTheConnectorCutOffIsADifference() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-decimal-double-time-connect", "");

    assertThat(source.verify(0).expect(1).out().lines().filter(line -> line.startsWith("differs")))
        .containsExactlyInAnyOrder(
            "differs: id=1 in at_time, at_ts",
            "differs: id=2 in at_ts",
            "differs: id=11 in at_time, at_ts",
            "differs: id=12 in at_ts");
  }

  @Test
  void whatTheTableCannotHoldIsADifferenceButInfinityIsNot() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-unrepresentable", "");

    assertThat(source.verify(0).expect(1).out().lines())
        .contains(
            "differs: id=11 in c_numeric, c_varnumeric, c_time, c_interval, c_varbit, a_2d",
            "differs: id=12 in c_varnumeric, c_interval");
  }

  @Test
  void withoutSchemasTimesAreCountsAndAnUndeclaredDecimalIsWrong() throws Exception {
    RecordedSource source = new RecordedSource(icefold, "pg-schemaless", "");

    assertThat(source.verify(0).expect(1).out().lines())
        .contains("differs: id=2 in balance", "differs: id=10 in balance");
    source.verify(0, "--ignore-column", "balance").expect(0);
  }

  private static void findsEachChange(RecordedSource source, String changes) throws Exception {
    assertThat(source.verify(0).expect(0).out())
        .contains("equals its source")
        .doesNotContain("not compared");

    source.database.execute(
        "UPDATE all_types SET " + changes.replace("\n", ", ") + " WHERE id = 11");

    String columns =
        changes.lines().map(line -> line.split(" ")[0]).collect(Collectors.joining(", "));
    assertThat(source.verify(0).expect(1).out().lines())
        .startsWith("differs: id=11 in " + columns, "Keys whose rows differ: 1");
  }
}
