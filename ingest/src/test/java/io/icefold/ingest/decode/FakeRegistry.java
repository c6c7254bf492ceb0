package io.icefold.ingest.decode;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.util.JsonUtil;

/** Answers as a schema registry does, on loopback. */
final class FakeRegistry implements AutoCloseable {
  final Map<String, Object> answers = new ConcurrentHashMap<>();
  final List<String> requests = new CopyOnWriteArrayList<>();
  volatile String authorization;

  private final HttpServer server;

  FakeRegistry() throws IOException {
    this(HttpServer.create());
  }

  FakeRegistry(HttpServer server) throws IOException {
    this.server = server;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getRawPath();
          requests.add(path);
          boolean allowed =
              Objects.equals(authorization, exchange.getRequestHeaders().getFirst("Authorization"));
          Object answer =
              allowed ? answers.getOrDefault(path, Map.of("error_code", 40403)) : Map.of();
          byte[] body = JsonUtil.mapper().writeValueAsBytes(answer);
          exchange.getResponseHeaders().add("Connection", "close");
          exchange.sendResponseHeaders(
              !allowed ? 401 : answers.containsKey(path) ? 200 : 404, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
  }

  void register(int id, String schema) {
    answers.put("/schemas/ids/" + id, Map.of("schema", schema));
  }

  String address() {
    return "localhost:" + server.getAddress().getPort();
  }

  SchemaRegistry client() {
    return new SchemaRegistry(Map.of("url", "http://" + address()));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
