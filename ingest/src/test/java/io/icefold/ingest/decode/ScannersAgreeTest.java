package io.icefold.ingest.decode;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.Sighting;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceRules.NewColumnDefault;
import io.icefold.writer.Change;
import io.icefold.writer.LogRecord;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the scanners against the full parsers, on real records that are spelled anew, cut off or
 * damaged. Replay one seed with {@code -Dicefold.seed=N}.
 */
class ScannersAgreeTest {
  private static final Path CORPUS = Path.of("../src/test/resources/corpus");
  private static final int TRIALS = 1_500;
  private static final List<String> ODD_VALUES =
      List.of(
          ("0 -0 -0.0 01 1. .5 1e 1E+2 1e-7 - +1 2147483648 9223372036854775807 9223372036854775808"
                  + " -9223372036854775808 -9223372036854775809 18446744073709551617 0.1234567890123456"
                  + " 12345678 123456789012.345 tru nul nulll true null NaN [] {} [1,] [[1]] \"\" \"NaN\" \"=\""
                  + " \"AQ\" \"AQ=\" \"-_8=\" \"gAAAAAAAAAA=\" \"\\x\" \"\\u12\" \"\\ud83d\\ude00\" \"\\ud83d\""
                  + " \"\\ude00\\ud83d\" \"\\u0000\\/\\\\\" \"\t\" \"}{\\\"\" \"é名😀\" \"__debezium_unavailable_value\"")
              .split(" "));

  private Random random;
  private FakeRegistry registry;
  private SchemaRegistry client;

  static Stream<Object[]> casesAndSeeds() {
    Long chosen = Long.getLong("icefold.seed");
    return Stream.of(
            "pg-types",
            "pg-basic",
            "pg-schemaless",
            "pg-flatten-rewrite",
            "pg-decimal-string-time-isostring",
            "pg-no-key",
            "mysql-types",
            "pg-avro-types",
            "mysql-avro-basic")
        .flatMap(
            name ->
                (chosen == null ? Stream.of(1L, 2L) : Stream.of(chosen))
                    .map(seed -> new Object[] {name, seed}));
  }

  @BeforeEach
  void start() throws IOException {
    registry = new FakeRegistry();
    client = registry.client();
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("casesAndSeeds")
  void whatAScannerAcceptsTheFullParserReadsAlike(String name, long seed) throws IOException {
    random = new Random(seed);
    List<TestRecord> records = recordsOfLastTable(CORPUS.resolve(name));
    DecodedTable table = new DecodedTable();
    table.registry = client;
    table.rules.newColumnDefault = NewColumnDefault.FILL;
    table.feed(records.toArray(LogRecord[]::new));
    Readers readers = new Readers(table, records);

    int scanned = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      TestRecord original = records.get(random.nextInt(records.size()));
      byte[] bytes = original.value().array();
      byte[] value =
          name.contains("avro")
              ? damage(bytes)
              : trial % 2 == 0 ? respell(original) : retouch(bytes, readers, original);
      TestRecord record = new TestRecord(0, 0, original.key(), amidOtherBytes(value));
      String fast = readers.scan(record);
      if (fast == null) {
        continue;
      }
      scanned++;
      String full = readers.parse(record);
      // Avro's damage is blind, and may hit text that no scanner uses.
      if (!(name.contains("avro")
          && full.contains("not UTF-8")
          && fast.equals(readers.parse(original)))) {
        assertThat(fast)
            .as("trial %s: %s", trial, new String(value, StandardCharsets.UTF_8))
            .isEqualTo(full);
      }
    }
    assertThat(scanned).as("records that a scanner took").isBetween(TRIALS / 10, TRIALS * 9 / 10);
  }

  /** One table's scanners and full parser, each on its own. */
  private final class Readers {
    private final MessageParser parser = new MessageParser(client);
    private final TableDecoder decoder;
    private final Schema schema;

    Readers(DecodedTable table, List<TestRecord> records) {
      schema = table.definition().schema();
      decoder = new TableDecoder(table.rules.build(), table.definition(), parser);
      for (TestRecord record : records) {
        parser.fetchSchemas(record);
        Event event = Event.of(parser.parse(record.value()), SourceRules.Format.AUTO);
        KafkaKey key = KafkaKey.of(record.key() == null ? null : parser.parseKey(record.key()));
        Sighting sighting =
            new Sighting(
                event.style, event.rowType(), Map.of(), key.names(), null, "", "", Set.of());
        decoder.accept(record, event.message.shape(), sighting, key, false);
        assertThat(parse(record)).isEqualTo(scan(record));
      }
    }

    String scan(LogRecord record) {
      OpenRow row = new OpenRow(schema);
      Change change = new Change();
      return decoder.scan(record, record.value(), row, change) ? show(row, change) : null;
    }

    String parse(LogRecord record) {
      OpenRow row = new OpenRow(schema);
      Change change = new Change();
      try {
        Event event = Event.of(parser.parse(record.value()), SourceRules.Format.AUTO);
        event.describe(row, change);
        return decoder.decode(record, event, row, change) ? show(row, change) : "unprepared";
      } catch (IcefoldException e) {
        return e.getMessage();
      }
    }

    private String show(OpenRow row, Change change) {
      List<Object> parts =
          new ArrayList<>(
              List.of(
                  change.op,
                  change.major,
                  change.minor,
                  change.sourceMicros,
                  change.envelopeMicros,
                  change.hasGaps));
      for (int i = 0; i < schema.columns().size(); i++) {
        parts.add(DecodedTable.show(schema.columns().get(i).type(), row.get(i)) + "/" + row.gap(i));
      }
      return parts.toString();
    }
  }

  private List<TestRecord> recordsOfLastTable(Path folder) throws IOException {
    for (int id = 1; Files.exists(folder.resolve("schemas/" + id + ".avsc")); id++) {
      registry.register(id, Files.readString(folder.resolve("schemas/" + id + ".avsc")));
    }
    JsonNode tables =
        JsonUtil.mapper().readTree(folder.resolve("case.json").toFile()).get("tables");
    List<TestRecord> records = new ArrayList<>();
    for (String line : Files.readAllLines(folder.resolve("events.jsonl"))) {
      JsonNode event = JsonUtil.mapper().readTree(line);
      if (event.get("topic").equals(tables.get(tables.size() - 1).get("topic"))
          && bytes(event, "value") != null) {
        records.add(new TestRecord(0, 0, bytes(event, "key"), bytes(event, "value")));
      }
    }
    return records;
  }

  private static ByteBuffer bytes(JsonNode event, String part) {
    if (event.hasNonNull(part + "_base64")) {
      return ByteBuffer.wrap(Base64.getDecoder().decode(event.get(part + "_base64").asText()));
    }
    return event.hasNonNull(part)
        ? ByteBuffer.wrap(event.get(part).asText().getBytes(StandardCharsets.UTF_8))
        : null;
  }

  /** As in a fetch, with neighbours that would complete a record that is cut off. */
  private ByteBuffer amidOtherBytes(byte[] value) {
    byte[] after =
        "\"}}}0123456789\"}}}}}}}}}".substring(random.nextInt(24)).getBytes(StandardCharsets.UTF_8);
    ByteBuffer all =
        ByteBuffer.allocate(3 + value.length + after.length).position(3).put(value).put(after);
    return all.slice(1, 2 + value.length).position(2);
  }

  private byte[] damage(byte[] record) {
    byte[] copy = record.clone();
    int at =
        MessageParser.AVRO_HEADER_BYTES
            + random.nextInt(copy.length - MessageParser.AVRO_HEADER_BYTES);
    copy[at] = (byte) random.nextInt();
    return random.nextInt(5) == 0 ? Arrays.copyOf(copy, at + random.nextInt(3)) : copy;
  }

  /** Changes one byte of the envelope's end, just after the scanner has come to expect it. */
  private byte[] retouch(byte[] record, Readers readers, TestRecord original) {
    IntStream.range(0, 9).forEach(repeat -> readers.scan(original));
    String text = new String(record, StandardCharsets.ISO_8859_1);
    int start = Math.max(text.lastIndexOf("\"source\":"), text.lastIndexOf("__deleted"));
    String replacements = "0019:/du\"\\ ,e\177\200";
    byte[] copy = record.clone();
    copy[start + random.nextInt(copy.length - start)] =
        (byte) replacements.charAt(random.nextInt(replacements.length()));
    return copy;
  }

  private byte[] respell(TestRecord record) {
    byte[] bytes = record.value().array();
    boolean wrapped = new String(bytes, StandardCharsets.UTF_8).startsWith("{\"schema\"");
    int start = wrapped ? JsonScanner.payloadStart(bytes, 0, bytes.length) : 0;
    Object payload = JsonTrees.parse(bytes, start, bytes.length - start - (wrapped ? 1 : 0));
    String text =
        new String(bytes, 0, start, StandardCharsets.UTF_8)
            + spell(payload, true)
            + (wrapped ? "}" : "");
    byte[] spelled =
        (text + space() + (random.nextInt(20) == 0 ? "}" : "")).getBytes(StandardCharsets.UTF_8);
    int at = start + random.nextInt(spelled.length - start);
    if (random.nextInt(8) == 0 && spelled[at] < 0) {
      spelled[at] = (byte) (random.nextInt() | 0x80);
    }
    return random.nextInt(6) == 0
        ? Arrays.copyOf(spelled, Math.max(at, spelled.length - 1 - random.nextInt(40)))
        : spelled;
  }

  /** Only the parts that are used may be wrong: a scanner does not look inside {@code before}. */
  private String spell(Object value, boolean mayBeWrong) {
    if (value instanceof Map<?, ?> map) {
      List<String> fields = new ArrayList<>();
      map.forEach(
          (name, each) -> {
            boolean odd =
                mayBeWrong && !name.equals("before") && random.nextInt(5 * map.size()) == 0;
            String spelled =
                odd
                    ? ODD_VALUES.get(random.nextInt(ODD_VALUES.size()))
                    : spell(each, mayBeWrong && !name.equals("before"));
            int copies =
                mayBeWrong && random.nextInt(20 * map.size()) == 0 ? 2 * random.nextInt(2) : 1;
            fields.addAll(
                Collections.nCopies(
                    copies,
                    space() + spell(name, false) + space() + ":" + space() + spelled + space()));
          });
      if (random.nextInt(4) == 0) {
        Collections.shuffle(fields, random);
      }
      return "{" + String.join(",", fields) + "}";
    }
    if (value instanceof String text && random.nextInt(30) == 0) {
      return text.chars()
          .mapToObj("\\u%04x"::formatted)
          .collect(Collectors.joining("", "\"", "\""));
    }
    return JsonTrees.write(value);
  }

  private String space() {
    return random.nextInt(40) == 0 ? " \r\n\t".substring(random.nextInt(4)) : "";
  }
}
