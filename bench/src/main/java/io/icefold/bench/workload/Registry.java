package io.icefold.bench.workload;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.util.JsonUtil;

/** The one call of Confluent's schema registry that a reader needs, on loopback. */
public final class Registry implements AutoCloseable {
  private static final String PATH = "/schemas/ids/";

  private final Map<String, String> schemas = new ConcurrentHashMap<>();
  private final HttpServer server;

  public Registry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(PATH, this::answer);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  synchronized int register(String schema) {
    int id = schemas.size() + 1;
    schemas.put(PATH + id, schema);
    return id;
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String schema = schemas.get(exchange.getRequestURI().getPath());
      byte[] body = JsonUtil.mapper().writeValueAsBytes(Collections.singletonMap("schema", schema));
      exchange.sendResponseHeaders(schema == null ? 404 : 200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
