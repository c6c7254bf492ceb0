package io.icefold.app.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          NUMBER    | 1.50                          | 1.5                           | 1.51
          NUMBER    | 1200.00                       | 1.2E+3                        | 120
          NUMBER    | 9223372036854775807           | 9223372036854775807.0         | 9223372036854775808
          NUMBER    | t                             | 1                             | 5
          NUMBER    | NaN                           | NaN                           | 0
          DOUBLE    | -0                            | 0.0                           | 5e-324
          BITS      | 00101                         | 101                           | 1010
          TIME      | 12:34:56.789+02               | 10:34:56.789Z                 | 12:34:56.789Z
          TIME      | 00:30:00+01                   | 23:30Z                        | -00:30:00
          TIME      | 24:00:00                      | 24:00:00.000                  | 00:00:00
          DATE      | 0001-01-01 BC                 | 0000-01-01Z                   | 0001-01-01
          DATE      | 0000-00-00                    | 0000-00-00                    | 1970-01-01
          TIMESTAMP | 2024-02-29 12:34:56.5+05:30   | 2024-02-29T07:04:56.500000Z   | 2024-02-29T07:04:56.500001Z
          INTERVAL  | P1Y2M-3DT-4H-0.000001S        | P0Y14M-3DT-4H0M-0.000001S     | P1Y2M-3DT-4H
          INTERVAL  | P1M                           | P0Y1M0DT0H0M0S                | P30DT10H30M
          JSON      | {"a": [1.50, null], "b": 1}   | {"b":1,"a":[1.5,null]}        | {"b":1,"a":[null,1.5]}
          JSON      | {"a": 9007199254740993}       | {"a":9007199254740993}        | {"a":9007199254740992}
          JSON      | {"a": "1"}                    | {"a":"1"}                     | {"a":1}
          JSON      | {"a": 1, "b": 2}              | {"b":2,"a":1}                 | {"a":2,"b":1}
          HSTORE    | "a"=>"1", "b"=>NULL           | {"b":null,"a":"1"}            | {"b":"NULL","a":"1"}
          TEXT      | 'ab '                         | 'ab '                         | ab
          """)
  void spellingsOfOneValueAreEqualAndItsNeighbourIsNot(
      Kind kind, String value, String same, String other) {
    assertThat(Fingerprints.of(kind.fromText(value)))
        .isEqualTo(Fingerprints.of(kind.fromStored(same)))
        .isNotEqualTo(Fingerprints.of(kind.fromStored(other)))
        .isNotEqualTo(Fingerprints.of(null));
  }

  @Test
  void timestampsAgreeWithTheJdk() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      long micros = random.nextLong() >> random.nextInt(1, 30);
      OffsetDateTime time =
          DateTimeUtil.timestamptzFromMicros(micros)
              .withOffsetSameInstant(ZoneOffset.ofTotalSeconds(random.nextInt(-50_000, 50_000)));

      assertThat(TimeText.epochMicros(time.toString())).as("%s", time).isEqualTo(micros);
    }
  }

  @Test
  void aFloatEqualsItsWidenedAndItsPrintedDoubleOnly() {
    Object source = Kind.FLOAT.fromText("1.1");

    assertThat(Stream.of(1.1f, (double) 1.1f, 1.1).map(Kind.FLOAT::fromStored))
        .containsOnly(source);
    assertThat(Kind.FLOAT.fromStored(1.100000001)).isNotEqualTo(source);
  }

  @Test
  void valuesThatMoveBetweenColumnsChangeTheRow() {
    Stream<Object[]> rows =
        Stream.of(
            new Object[] {"ab", ""},
            new Object[] {"a", "b"},
            new Object[] {"b", "a"},
            new Object[] {"ab", null},
            new Object[] {null, "ab"},
            new Object[] {0L, null},
            new Object[] {null, null},
            new Object[] {List.of(), null});

    assertThat(rows.map(Fingerprints::ofRow)).doesNotHaveDuplicates();
  }
}
