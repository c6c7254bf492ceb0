package io.icefold.columns;

import static io.icefold.columns.RandomRows.assertSameRows;
import static io.icefold.columns.RandomRows.plain;
import static io.icefold.columns.RandomRows.record;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefold.common.IcefoldException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.roaringbitmap.RoaringBitmap;

class BatchReaderTest {
  private static final Schema IDS = new Schema(required(1, "id", Types.LongType.get()));

  static LongStream seeds() {
    return LongStream.range(0, 10);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void readsAnySelectionOfWhatIcebergWrote(long seed) throws IOException {
    Random random = new Random(Bytes.mix(seed));
    Map<String, String> properties = TestTable.smallSizes(random);
    properties.put(TableProperties.PARQUET_PAGE_VERSION, seed % 2 == 0 ? "v1" : "v2");
    properties.put(
        TableProperties.PARQUET_COMPRESSION,
        List.of("zstd", "gzip", "snappy", "lz4_raw", "uncompressed").get((int) seed % 5));
    TestTable table = new TestTable(RandomRows.EVERYTHING, properties);
    List<StructLike> rows = RandomRows.rows(table.schema, 2_500, random);

    checkSelections(table, table.writeWithIceberg(rows, FileFormat.PARQUET), rows, random);
  }

  @Test
  void readsAvro() throws IOException {
    Random random = new Random(1);
    TestTable table = new TestTable(RandomRows.EVERYTHING, Map.of());
    List<StructLike> rows = RandomRows.rows(table.schema, 1_200, random);

    checkSelections(table, table.writeWithIceberg(rows, FileFormat.AVRO), rows, random);
  }

  private static void checkSelections(
      TestTable table, DataFile file, List<StructLike> rows, Random random) {
    assertSameRows(table.read(file), plain(rows));

    RoaringBitmap listed = new RoaringBitmap();
    random.ints(RandomRows.pick(random, 3, 1_000), 0, rows.size() + 10).forEach(listed::add);
    long runStart = random.nextInt(rows.size());
    listed.add(runStart, runStart + 1_100);
    List<NestedField> columns = new ArrayList<>(table.schema.columns());
    Collections.shuffle(columns, random);
    columns.subList(0, 20).clear();
    columns.add(MetadataColumns.ROW_POSITION);
    int[] places = columns.stream().mapToInt(table.schema.columns()::indexOf).toArray();
    for (boolean only : new boolean[] {true, false}) {
      List<Object> expected = new ArrayList<>();
      for (int position = 0; position < rows.size(); position++) {
        List<?> row = (List<?>) RandomRows.plainValue(rows.get(position));
        Object boxed = (long) position;
        if (listed.contains(position) == only) {
          expected.add(Arrays.stream(places).mapToObj(at -> at < 0 ? boxed : row.get(at)).toList());
        }
      }
      RowSelection selection = only ? RowSelection.only(listed) : RowSelection.except(listed);
      assertSameRows(table.read(file, new Schema(columns), selection), expected);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void readsOldFilesUnderAnEvolvedSchema(FileFormat format) throws IOException {
    TestTable table =
        new TestTable(
            new Schema(
                required(1, "count", Types.IntegerType.get()),
                optional(2, "ratio", Types.FloatType.get()),
                optional(3, "small", Types.DecimalType.of(5, 2)),
                optional(4, "large", Types.DecimalType.of(12, 2)),
                optional(5, "dropped", Types.StringType.get()),
                optional(
                    6, "point", Types.StructType.of(optional(7, "x", Types.IntegerType.get())))),
            Map.of());
    BigDecimal price = new BigDecimal("-1.25");
    StructLike point = record(table.schema.findType("point").asStructType(), 4);
    DataFile file =
        table.writeWithIceberg(
            List.of(
                record(table.schema.asStruct(), -7, -1.5f, price, price, "gone", point),
                record(table.schema.asStruct(), 8)),
            format);

    table
        .table
        .updateSchema()
        .updateColumn("count", Types.LongType.get())
        .updateColumn("ratio", Types.DoubleType.get())
        .updateColumn("small", Types.DecimalType.of(15, 2))
        .updateColumn("large", Types.DecimalType.of(30, 2))
        .updateColumn("point.x", Types.LongType.get())
        .addColumn("point", "y", Types.StringType.get())
        .deleteColumn("dropped")
        .renameColumn("count", "total")
        .addColumn("dropped", Types.StringType.get())
        .addColumn("region", Types.StringType.get(), Literal.of("north"))
        .commit();

    assertThat(table.read(file))
        .containsExactly(
            Arrays.asList(-7L, -1.5, price, price, Arrays.asList(4L, null), null, "north"),
            Arrays.asList(8L, null, null, null, null, null, "north"));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void suppliesPartitionValuesAndRowLineage(FileFormat format) throws IOException {
    TestTable table = new TestTable(IDS, Map.of());
    table.table.newAppend().appendFile(table.write(ids(5))).commit();
    DataFile written = table.writeWithIceberg(ids(2), format);
    table.table.updateSchema().addColumn("region", Types.StringType.get()).commit();
    table.table.updateSpec().addField("region").commit();
    DataFile partitioned =
        DataFiles.builder(table.table.spec())
            .withPath(written.location())
            .withFormat(format)
            .withFileSizeInBytes(written.fileSizeInBytes())
            .withRecordCount(2)
            .withPartitionPath("region=south")
            .build();

    DataFile file = commit(table, partitioned);

    assertThat(
            table.read(
                file,
                MetadataColumns.schemaWithRowLineage(table.table.schema()),
                RowSelection.all()))
        .containsExactly(List.of(0L, "south", 5L, 2L), List.of(1L, "south", 6L, 2L));
  }

  @Test
  void storedLineageWinsOverInherited() throws IOException {
    TestTable table = new TestTable(IDS, Map.of());
    Schema lineage = MetadataColumns.schemaWithRowLineage(IDS);
    DataFile file;
    try (ParquetSink sink =
        new ParquetSink(
            table.newFile(),
            lineage,
            ParquetSink.Options.of(table.table, ParquetSink.Effort.FAST))) {
      sink.write(
          RandomRows.batch(
              lineage,
              List.of(record(lineage.asStruct(), 1L, 70L, 80L), record(lineage.asStruct(), 2L))));
      file = commit(table, TestTable.dataFile(sink.finish()));
    }

    assertThat(table.read(file, lineage, RowSelection.all()))
        .containsExactly(List.of(1L, 70L, 80L), List.of(2L, 1L, 1L));
  }

  private static DataFile commit(TestTable table, DataFile file) throws IOException {
    table.table.newAppend().appendFile(file).commit();
    try (var tasks = table.table.newScan().planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .map(task -> task.file())
          .filter(live -> live.location().equals(file.location()))
          .findAny()
          .orElseThrow();
    }
  }

  @ParameterizedTest
  @EnumSource(WriterVersion.class)
  void readsImportedFilesWithoutIdsAndInOlderForms(WriterVersion version, @TempDir Path folder)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
            message imported {
              optional binary extra;
              required double split;
              required int96 legacy;
              required int64 millis (TIMESTAMP(MILLIS,true));
              required int32 unsigned (INTEGER(16,false));
              required fixed_len_byte_array(2) price (DECIMAL(4,2));
            }""");
    Path path = folder.resolve("imported.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withConf(new PlainParquetConfiguration())
            .withType(type)
            .withWriterVersion(version)
            .withDictionaryEncoding(false)
            .withByteStreamSplitEncoding(true)
            .build()) {
      writer.write(
          new SimpleGroup(type)
              .append("split", 2.5)
              .append("legacy", new NanoTime(2_440_589, 5_000))
              .append("millis", 7L)
              .append("unsigned", 65_535)
              .append("price", Binary.fromConstantByteArray(new byte[] {-1, -2})));
    }
    Schema schema =
        new Schema(
            optional(1, "price", Types.DecimalType.of(4, 2)),
            optional(2, "unsigned", Types.LongType.get()),
            optional(3, "millis", Types.TimestampType.withZone()),
            optional(4, "legacy", Types.TimestampType.withZone()),
            optional(5, "split", Types.DoubleType.get()));
    String mapping = NameMappingParser.toJson(MappingUtil.create(schema));
    TestTable table = new TestTable(schema, Map.of(TableProperties.DEFAULT_NAME_MAPPING, mapping));

    assertThat(table.read(table.store(Files.readAllBytes(path))))
        .containsExactly(List.of(new BigDecimal("-0.02"), 65_535L, 7_000L, 86_400_000_005L, 2.5));
  }

  @Test
  void reportsADamagedPageUnlessNoneOfItsRowsIsWanted() throws IOException {
    TestTable table = new TestTable(IDS, Map.of(TableProperties.PARQUET_PAGE_ROW_LIMIT, "500"));
    byte[] bytes = table.bytes(table.write(ids(1_000)));
    bytes[100] ^= 1;
    DataFile damaged = table.store(bytes);

    assertThat(table.read(damaged, IDS, RowSelection.only(RoaringBitmap.bitmapOf(700))))
        .containsExactly(List.of(700L));
    assertThatThrownBy(() -> table.read(damaged))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll(damaged.location(), "column 'id'", "checksum");
  }

  @Test
  void namesFilesThatItCannotRead() throws IOException {
    TestTable table = new TestTable(IDS, Map.of());
    DataFile cutShort = table.store(Arrays.copyOf(table.bytes(table.write(ids(10))), 50));
    DataFile orc =
        DataFiles.builder(table.table.spec()).copy(cutShort).withFormat(FileFormat.ORC).build();

    assertThatThrownBy(() -> table.read(cutShort))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll(cutShort.location(), "does not end as");
    assertThatThrownBy(() -> table.read(orc))
        .isInstanceOf(IcefoldException.class)
        .hasMessageContainingAll(orc.location(), "ORC");
  }

  @Test
  void spillsAThousandColumnsToDiskAndBack(@TempDir Path folder) {
    Schema wide =
        new Schema(
            IntStream.range(1, 1_001)
                .mapToObj(id -> optional(id, "c" + id, RandomRows.PRIMITIVES.get(id % 19)))
                .toList());
    ColumnBatch batch = RandomRows.batch(wide, RandomRows.rows(wide, 40, new Random(1)));
    OutputFile file = new LocalFileIO().newOutputFile(folder + "/spill");
    try (ParquetSink sink = new ParquetSink(file, wide, ParquetSink.Options.forSpill())) {
      sink.write(batch);
      sink.finish();
    }

    try (BatchReader reader = BatchReader.open(file.toInputFile(), wide)) {
      assertSameRows(plain(reader.next()), plain(batch));
      assertThat(reader.next()).isNull();
    }
  }

  private static List<StructLike> ids(int count) {
    return LongStream.range(0, count).mapToObj(id -> record(IDS.asStruct(), id)).toList();
  }
}
