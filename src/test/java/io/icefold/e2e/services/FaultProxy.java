package io.icefold.e2e.services;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * An HTTP server on loopback that passes requests on to another, under rules that a test sets. It
 * keeps the Host header, so signed requests stay valid.
 */
public final class FaultProxy implements AutoCloseable {
  private static final Set<String> FRAMING =
      Set.of("connection", "content-length", "expect", "transfer-encoding");

  /**
   * A request as the client sent it.
   *
   * @param target path and query
   * @param headers by lower-case name
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Request(String method, String target, Map<String, String> headers, byte[] body) {
    public boolean is(String wantedMethod, String targetPattern) {
      return method.equals(wantedMethod) && target.matches(targetPattern);
    }

    public String header(String name) {
      return headers.getOrDefault(name, "");
    }

    public String text() {
      return new String(body, StandardCharsets.UTF_8);
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  public record Reply(int status, Map<String, String> headers, byte[] body) {
    public static Reply of(int status, String body) {
      return new Reply(status, Map.of(), body.getBytes(StandardCharsets.UTF_8));
    }
  }

  /**
   * Answers a request, asking {@code onward} or not. Null closes the connection without a reply.
   */
  public interface Rule {
    Reply answer(Request request, Callable<Reply> onward) throws Exception;
  }

  /** Ends a rule. */
  public interface Fault extends AutoCloseable {
    @Override
    void close();
  }

  private final String upstream;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Queue<Request> seen = new ConcurrentLinkedQueue<>();
  private final CloseableHttpClient client =
      HttpClients.createMinimal(
          PoolingHttpClientConnectionManagerBuilder.create()
              .setMaxConnPerRoute(100)
              .setMaxConnTotal(100)
              .build());

  /** With a null upstream it stands in for a service, and its rules must answer everything. */
  public FaultProxy(String upstream) throws IOException {
    this.upstream = upstream;
    // Otherwise each reply waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.setExecutor(threads);
    server.start();
  }

  public static Rule delay(Duration time) {
    return (request, onward) -> {
      Thread.sleep(time.toMillis());
      return onward.call();
    };
  }

  /** The server acts on the request, and the client hears nothing. */
  public static Rule dropReply() {
    return (request, onward) -> {
      onward.call();
      return null;
    };
  }

  /** The server acts on the request, and the client hears this status. */
  public static Rule overrideStatus(int status) {
    return (request, onward) -> {
      onward.call();
      return Reply.of(status, "");
    };
  }

  /** The request never reaches the server. */
  public static Rule outage() {
    return (request, onward) -> Reply.of(503, "");
  }

  /** The request reaches the server once released, even if its client has given up. */
  public static Rule hold(Future<?> release) {
    return (request, onward) -> {
      release.get();
      return onward.call();
    };
  }

  public String url() {
    return "http://" + LocalServer.HOST + ":" + server.getAddress().getPort();
  }

  /** A later rule sees a request before the earlier ones. */
  public Fault when(Predicate<Request> applies, Rule rule) {
    Rule guarded =
        (request, onward) -> applies.test(request) ? rule.answer(request, onward) : onward.call();
    rules.add(0, guarded);
    return () -> rules.remove(guarded);
  }

  public Fault always(Rule rule) {
    return when(request -> true, rule);
  }

  /** The requests so far, without their bodies. */
  public List<Request> requests() {
    return List.copyOf(seen);
  }

  public long count(String method, String targetPattern) {
    return seen.stream().filter(request -> request.is(method, targetPattern)).count();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      Map<String, String> headers = new HashMap<>();
      exchange
          .getRequestHeaders()
          .forEach(
              (name, values) ->
                  headers.put(name.toLowerCase(Locale.ROOT), String.join(",", values)));
      String method = exchange.getRequestMethod();
      String target = exchange.getRequestURI().toString();
      seen.add(new Request(method, target, headers, new byte[0]));
      Reply reply =
          answer(
              new Request(method, target, headers, exchange.getRequestBody().readAllBytes()),
              List.copyOf(rules));
      if (reply != null) {
        boolean head = method.equals("HEAD");
        reply
            .headers()
            .forEach(
                (name, value) -> {
                  if (head || !FRAMING.contains(name)) {
                    exchange.getResponseHeaders().set(name, value);
                  }
                });
        boolean empty = head || reply.body().length == 0;
        exchange.sendResponseHeaders(reply.status(), empty ? -1 : reply.body().length);
        if (!empty) {
          exchange.getResponseBody().write(reply.body());
        }
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private Reply answer(Request request, List<Rule> left) throws Exception {
    return left.isEmpty()
        ? forward(request)
        : left.get(0).answer(request, () -> answer(request, left.subList(1, left.size())));
  }

  private Reply forward(Request request) throws IOException {
    HttpHost host = HttpHost.create(URI.create(upstream));
    BasicClassicHttpRequest onward =
        new BasicClassicHttpRequest(request.method(), host, request.target());
    request
        .headers()
        .forEach(
            (name, value) -> {
              if (!FRAMING.contains(name)) {
                onward.addHeader(name, value);
              }
            });
    if (request.method().startsWith("P")) {
      onward.setEntity(new ByteArrayEntity(request.body(), null));
    }
    return client.execute(
        host,
        onward,
        response -> {
          Map<String, String> headers = new HashMap<>();
          for (Header header : response.getHeaders()) {
            headers.put(header.getName().toLowerCase(Locale.ROOT), header.getValue());
          }
          return new Reply(
              response.getCode(),
              headers,
              response.getEntity() == null
                  ? new byte[0]
                  : EntityUtils.toByteArray(response.getEntity()));
        });
  }

  @Override
  public void close() throws IOException {
    server.stop(0);
    threads.shutdownNow();
    client.close();
  }
}
