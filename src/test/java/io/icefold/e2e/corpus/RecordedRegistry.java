package io.icefold.e2e.corpus;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Serves the recordings' Avro schemas as a schema registry does. */
final class RecordedRegistry implements AutoCloseable {
  private final HttpServer server;

  RecordedRegistry(List<RecordedTable> tables) throws IOException {
    Map<String, byte[]> answers = new HashMap<>();
    for (RecordedTable table : tables) {
      for (Map.Entry<Integer, String> schema : table.avroSchemas().entrySet()) {
        answers.put(
            "/schemas/ids/" + schema.getKey(),
            RecordedTable.JSON.writeValueAsBytes(Map.of("schema", schema.getValue())));
      }
    }
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(answers.get(exchange.getRequestURI().getPath()));
          }
        });
    server.start();
  }

  String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
