package io.icefold.e2e.schemas;

import static io.icefold.e2e.schemas.Rows.Column.named;
import static io.icefold.e2e.schemas.Rows.Column.plain;
import static io.icefold.e2e.schemas.Rows.Column.struct;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Kafka;
import io.icefold.e2e.schemas.Rows.Column;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class SchemaChangesTest extends OneTable {
  private static final Column ID = plain("id", "int32");
  private static final Column V = plain("v", "string");

  @Test
  void columnAddedBetweenTwoUpdatesOfOneKey() {
    mirror(
        new Rows(topic, ID, V).upsert(0, "'id':1", "'v':'old'"),
        new Rows(topic, ID, V, plain("n", "int32")).upsert(0, "'id':1", "'v':'new','n':7"));
    assertThat(rows("id", "v", "n")).containsExactly("1 new 7");
  }

  @Test
  void partitionsInterleaveShapesAfterAnotherClientAddedTheNestedField() {
    Rows older = new Rows(topic, ID, struct("s", V));
    Rows newer = new Rows(topic, ID, struct("s", V, plain("n", "int32")));
    mirror(older.upsert(0, "'id':1", "'s':{'v':'a'}"));
    icefold.table(TABLE).updateSchema().addColumn("s", "n", Types.IntegerType.get()).commit();

    ProducerRecord<byte[], byte[]> late = older.upsert(0, "'id':2", "'s':{'v':'b'}");
    mirror(newer.upsert(1, "'id':3", "'s':{'v':'c','n':3}"));
    mirror(late, newer.upsert(1, "'id':4", "'s':{'v':'d','n':4}"));

    assertThat(typeOf("s").asStructType().fields())
        .extracting(NestedField::name)
        .containsExactly("v", "n");
    assertThat(rows("id", "s"))
        .containsExactly(
            "1 Record(a, null)", "2 Record(b, null)", "3 Record(c, 3)", "4 Record(d, 4)");
  }

  @Test
  void nestedValuesAreConvertedInStoredFiles() {
    mirror(
        new Rows(topic, ID, struct("s", plain("v", "int32"))).upsert(0, "'id':1", "'s':{'v':5}"));
    mirror(new Rows(topic, ID, struct("s", V)).upsert(0, "'id':2", "'s':{'v':'six'}"));
    assertThat(typeOf("s.v")).isEqualTo(Types.StringType.get());
    assertThat(rows("id", "s")).containsExactly("1 Record(5)", "2 Record(six)");
  }

  @Test
  void plainEventsGainTypesAndNestedFieldsAfterTheirFirstCommit() {
    configure("key: [id]");
    mirror(
        Kafka.record(
            topic, "k", "{\"id\":1,\"n\":1,\"late\":null,\"s\":{\"a\":null},\"tags\":[]}"));
    mirror(
        Kafka.record(
            topic, "k", "{\"id\":2,\"n\":0.5,\"late\":7,\"s\":{\"a\":true,\"b\":1},\"tags\":[3]}"));
    assertThat(rows("id", "n", "late", "s", "tags"))
        .containsExactly("1 1.0 null Record(null, null) []", "2 0.5 7 Record(true, 1) [3]");
  }

  @Test
  void widenedKeyLeavesNoDuplicates() {
    Rows narrow = new Rows(topic, ID, V);
    Rows wide = new Rows(topic, plain("id", "int64"), V);
    mirror(narrow.upsert(0, "'id':1", "'v':'a'"), narrow.upsert(0, "'id':2", "'v':'b'"));
    mirror(
        wide.upsert(0, "'id':1", "'v':'c'"),
        wide.delete(0, "'id':2"),
        wide.upsert(0, "'id':5000000000", "'v':'d'"));
    assertThat(rows("id", "v")).containsExactly("1 c", "5000000000 d");
  }

  @Test
  void textThatBecomesATimestampStops() {
    Kafka.publish(List.of(new Rows(topic, ID, V).upsert(0, "'id':1", "'v':'a'")));
    Rows changed = new Rows(topic, ID, named("v", "int64", "io.debezium.time.MicroTimestamp"));
    assertStopsAt(changed.upsert(0, "'id':2", "'v':1"), "offset 1", "'v'", "columns: {v: string}");
    assertThat(rows("id", "v")).containsExactly("1 a");
  }

  @Test
  void tableKeepsItsOwnCaseAndSourceColumnsAreNeverMerged() {
    ((SupportsNamespaces) icefold.catalog()).createNamespace(Namespace.of("db"));
    icefold
        .catalog()
        .createTable(
            TableIdentifier.parse(TABLE),
            new Schema(NestedField.optional(1, "orderid", Types.IntegerType.get())));
    Rows source = new Rows(topic, plain("orderId", "int32"), V, plain("V", "string"));
    mirror(
        source.upsert(0, "'orderId':1", "'v':'a','V':'b'"),
        source.upsert(0, "'orderId':1", "'v':'c','V':'d'"));
    assertThat(icefold.rows(TABLE)).containsExactly(Map.of("orderid", 1, "v", "c", "V", "d"));
  }
}
