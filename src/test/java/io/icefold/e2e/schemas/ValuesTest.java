package io.icefold.e2e.schemas;

import static io.icefold.e2e.schemas.Rows.Column.named;
import static io.icefold.e2e.schemas.Rows.Column.plain;
import static io.icefold.e2e.schemas.Rows.Column.struct;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.schemas.Rows.Column;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantObject;
import org.junit.jupiter.api.Test;

class ValuesTest extends OneTable {
  private static final Column ID = plain("id", "int32");

  private static Column time(String type, String logicalName) {
    return named(logicalName, type, "io.debezium.time." + logicalName);
  }

  private static Column decimal(String name, int precision, int scale) {
    return named(name, "bytes", "org.apache.kafka.connect.data.Decimal")
        .with(
            "'parameters':{'scale':'%s','connect.decimal.precision':'%s'}"
                .formatted(scale, precision));
  }

  @Test
  void timesBefore1970AreExactOutsideUtc() {
    assertThat(ZoneId.systemDefault().getRules().getOffset(Instant.EPOCH))
        .isNotEqualTo(ZoneOffset.UTC);
    Rows source =
        new Rows(
            topic,
            ID,
            time("int32", "Date"),
            time("int32", "Time"),
            time("int64", "MicroTime"),
            time("int64", "NanoTime"),
            time("int64", "Timestamp"),
            time("int64", "MicroTimestamp"),
            time("int64", "NanoTimestamp"),
            time("string", "ZonedTimestamp"));
    mirror(
        source.upsert(
            0,
            "'id':1",
            "'Date':-1,'Time':1,'MicroTime':1,'NanoTime':2000,'Timestamp':-1,'MicroTimestamp':-1,"
                + "'NanoTimestamp':-2000,'ZonedTimestamp':'1969-12-31T18:59:59.000001-05:00'"));
    assertThat(rows("Date", "Time", "MicroTime", "NanoTime"))
        .containsExactly("1969-12-31 00:00:00.001 00:00:00.000001 00:00:00.000002");
    assertThat(rows("Timestamp", "MicroTimestamp", "NanoTimestamp", "ZonedTimestamp"))
        .containsExactly(
            "1969-12-31T23:59:59.999 1969-12-31T23:59:59.999999 1969-12-31T23:59:59.999998 1969-12-31T23:59:59.000001Z");
  }

  @Test
  void decimalsAreExactOrRefused() {
    Column free =
        struct("free", plain("scale", "int32"), plain("value", "bytes"))
            .with("'name':'io.debezium.data.VariableScaleDecimal'");
    Rows source =
        new Rows(
            topic, ID, decimal("fine", 6, 3), decimal("cents", 6, 2), free, decimal("wide", 39, 0));
    String digits = "9".repeat(39);
    mirror(
        source.upsert(
            0,
            "'id':1",
            "'fine':0.001,'cents':1E+2,'free':{'scale':7,'value':'AQ=='},'wide':" + digits));
    assertThat(rows("fine", "cents", "free", "wide"))
        .containsExactly("0.001 100.00 0.0000001 " + digits);

    assertStopsAt(
        source.upsert(0, "'id':2", "'cents':0.001"), "'cents'", "columns: {cents: string}");
    configure("columns: {cents: string}");
    icefold.catchUp();
    assertThat(rows("id", "cents")).containsExactly("1 100.00", "2 0.001");
  }

  @Test
  void uuidAndBinaryKeysWithNestedColumnsKeepNullAndEmptyApart() {
    Rows source =
        new Rows(
            topic,
            List.of(named("u", "string", "io.debezium.data.Uuid"), plain("b", "bytes")),
            List.of(
                plain("n", "int32"),
                plain("m", "map").with("'keys':{'type':'string'},'values':{'type':'int32'}"),
                plain("l", "array")
                    .with("'items':{" + struct("", plain("x", "string")).type() + "}")));
    IntFunction<String> key =
        n -> "'u':'%s','b':'%s'".formatted(new UUID((long) n << 62, n), n % 2 == 0 ? "" : "/w==");
    mirror(
        IntStream.range(0, 4)
            .mapToObj(
                n ->
                    source.upsert(n % 2, key.apply(n), "'n':" + n + ",'m':{'k':1},'l':[{'x':'a'}]"))
            .toList());
    mirror(
        source.upsert(0, key.apply(0), "'n':0,'m':{},'l':[]"),
        source.upsert(1, key.apply(1), "'n':1,'m':null,'l':null"),
        source.upsert(0, key.apply(2), "'n':2,'m':{'k':null},'l':[null,{'x':null},{'x':''}]"));
    icefold.run("compact", TABLE, "--full").expect(0);
    mirror(source.delete(1, key.apply(3)));
    assertThat(rows("n", "m", "l"))
        .containsExactly("0 {} []", "1 null null", "2 {k=null} [null, Record(null), Record()]");
  }

  @Test
  void jsonTextCanBeAVariant() {
    configure("format-version: 3, columns: {doc: variant}");
    Rows source = new Rows(topic, ID, named("doc", "string", "io.debezium.data.Json"));
    mirror(source.upsert(0, "'id':1", "'doc':'{\\'b\\':[1.50,null],\\'a\\':true}'"));
    VariantObject document = ((Variant) icefold.rows(TABLE).get(0).get("doc")).value().asObject();
    assertThat(document.get("a").asPrimitive().get()).isEqualTo(true);
    assertThat(document.get("b").asArray().get(0).asPrimitive().get())
        .isEqualTo(new BigDecimal("1.50"));
  }

  @Test
  void explicitNullBeatsTheDefault() {
    mirror(
        new Rows(topic, ID, plain("v", "string").with("'default':'x'"))
            .upsert(0, "'id':1", "'v':null"));
    assertThat(rows("id", "v")).containsExactly("1 null");
  }
}
