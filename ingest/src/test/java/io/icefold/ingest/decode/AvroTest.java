package io.icefold.ingest.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.icefold.common.BadRecordException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroTest {
  private static final String ID_ONLY = record("{'name':'id','type':'int'}");

  private final DecodedTable table = new DecodedTable();
  private FakeRegistry registry;

  @BeforeEach
  void start() throws IOException {
    registry = new FakeRegistry();
    table.registry = registry.client();
    table.rules.key = List.of("id");
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  private static String record(String fields) {
    return ("{'type':'record','name':'Value','namespace':'db.t','fields':[" + fields + "]}")
        .replace('\'', '"');
  }

  /** Encoded by Avro's own writer, from Avro's JSON encoding. */
  private TestRecord encode(int id, String schemaText, String json) throws IOException {
    registry.register(id, schemaText);
    Schema schema = new Schema.Parser().parse(schemaText);
    Object datum =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).putInt(1, id).array());
    new GenericDatumWriter<>(schema)
        .write(datum, EncoderFactory.get().directBinaryEncoder(out, null));
    return new TestRecord(0, id, null, ByteBuffer.wrap(out.toByteArray()));
  }

  @Test
  void confluentsAndAvrosOwnSpellingsAreUnderstood() throws IOException {
    String schema =
        record(
            """
            {'name':'id','type':'int'},
            {'name':'d','type':{'type':'bytes','logicalType':'decimal','precision':6,'scale':2}},
            {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},
            {'name':'local','type':{'type':'long','logicalType':'timestamp-millis',
                                    'connect.name':'org.apache.kafka.connect.data.Timestamp'}},
            {'name':'e','type':{'type':'enum','name':'E','symbols':['A','B']}},
            {'name':'u','type':['null','int','string']},
            {'name':'m','type':{'type':'map','values':'long'}},
            {'name':'pairs','type':{'type':'array','items':{'type':'record','name':'MapEntry',
              'namespace':'io.confluent.connect.avro',
              'fields':[{'name':'key','type':'int'},{'name':'value','type':'string'}]}}}""");
    String row =
        "{'id':%s,'d':'ÿ','at':1,'local':2,'e':'B','u':{'int':3},'m':{'k':4},'pairs':[{'key':5,'value':'é'}]}";
    table.feed(encode(1, schema, row.formatted(1)), encode(1, schema, row.formatted(2)));

    assertThat(table.columns())
        .isEqualTo(
            "id:int,d:decimal(6,2),at:timestamptz,local:timestamp,e:string,u:string,m:map<string,long>,pairs:map<int,string>");
    assertThat(table.rows("d", "at", "local", "e", "u", "m", "pairs"))
        .hasSize(2)
        .containsOnly("-0.01 1000 2000 B 3 {k=4} {5=é}");
    assertThat(registry.requests).containsExactly("/schemas/ids/1");
  }

  @Test
  void defaultsFillOlderRows() throws IOException {
    String newer =
        record(
            """
            {'name':'id','type':'int'},
            {'name':'n','type':{'type':'long','connect.default':7},'default':7},
            {'name':'fee','type':{'type':'bytes','logicalType':'decimal','precision':6,'scale':2},'default':'\\u0000\\u0096'}""");
    table.feed(encode(1, ID_ONLY, "{'id':1}"), encode(2, newer, "{'id':2,'n':1,'fee':'A'}"));
    assertThat(table.rows("id", "n", "fee")).containsExactly("1 7 1.50", "2 1 0.65");
  }

  @Test
  void referencesAreFetched() throws IOException {
    String point = "{'type':'record','name':'P','fields':[{'name':'x','type':'int'}]}";
    String fields = "{'name':'id','type':'int'},{'name':'p','type':%s}";
    TestRecord record = encode(1, record(fields.formatted(point)), "{'id':1,'p':{'x':2}}");
    registry.answers.put(
        "/subjects/a%20b%2Fc/versions/3",
        Map.of("schema", point.replace("'P'", "'db.t.P'").replace('\'', '"')));
    registry.answers.put(
        "/schemas/ids/1",
        Map.of(
            "schema",
            record(fields.formatted("'P'")),
            "references",
            List.of(Map.of("subject", "a b/c", "version", 3))));
    assertThat(table.feed(record).rows("id", "p")).containsExactly("1 (2)");
  }

  @Test
  void recursiveSchemaAndUnknownIdAreBadRecords() throws IOException {
    TestRecord recursive =
        encode(1, record("{'name':'next','type':['null','Value']}"), "{'next':null}");
    assertThatThrownBy(() -> table.feed(recursive))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("nests deeper");
    TestRecord unknown = encode(2, ID_ONLY, "{'id':1}");
    registry.answers.clear();
    assertThatThrownBy(() -> table.feed(unknown))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("/schemas/ids/2");
    assertThatThrownBy(() -> new DecodedTable().feed(unknown))
        .hasMessageContaining("schema-registry");
  }

  @ParameterizedTest
  @CsvSource({
    "basic.auth.user.info, me:hunter2, Basic bWU6aHVudGVyMg==",
    "bearer.auth.token, hunter2, Bearer hunter2"
  })
  void refusedCredentialsAreRetriedAndNeverShown(String setting, String secret, String header) {
    registry.register(1, ID_ONLY);
    SchemaRegistry client =
        new SchemaRegistry(
            Map.of("url", "http://x:hunter2@" + registry.address() + "/", setting, secret));
    assertThatThrownBy(() -> client.schema(1))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining(setting)
        .hasMessageNotContaining("hunter2");
    registry.authorization = header;
    assertThat(client.schema(1).getName()).isEqualTo("Value");
  }

  @Test
  void tlsNeedsTheTrustStore(@TempDir Path folder) throws Exception {
    String store = folder.resolve("store.p12").toString();
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store));
    command.addAll(
        List.of("-genkeypair -keyalg EC -dname CN=localhost -storepass secret".split(" ")));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    HttpsServer server = HttpsServer.create();
    server.setHttpsConfigurator(
        new HttpsConfigurator(
            RegistryTls.context(
                Map.of("ssl.keystore.location", store, "ssl.keystore.password", "secret"))));

    try (FakeRegistry secure = new FakeRegistry(server)) {
      secure.register(1, ID_ONLY);
      String url = "https://" + secure.address();
      assertThatThrownBy(() -> new SchemaRegistry(Map.of("url", url)).schema(1))
          .hasMessageContaining("SSLHandshake");
      SchemaRegistry trusting =
          new SchemaRegistry(
              Map.of(
                  "url",
                  url,
                  "ssl.truststore.location",
                  store,
                  "ssl.truststore.password",
                  "secret"));
      assertThat(trusting.schema(1).getName()).isEqualTo("Value");
    }
  }
}
