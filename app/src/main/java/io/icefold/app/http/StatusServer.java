package io.icefold.app.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.icefold.common.IcefoldException;
import io.icefold.ingest.Ingest;
import io.icefold.writer.TableStatus;
import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the status page, metrics and health checks. No request changes anything. */
public final class StatusServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusServer.class);
  private static final int DEFAULT_PORT = 9464;
  private static final int REQUEST_THREADS = 8;
  private static final String TEXT = "text/plain; charset=utf-8";
  private static final String JSON = "application/json";

  private final HttpServer server;
  private final Supplier<List<TableStatus>> tables;
  private final Supplier<Ingest.Health> health;
  private final History history = new History();
  private final ThreadPoolExecutor requests;
  private final ScheduledExecutorService sampler;
  private @Nullable Metrics metrics;

  private record Response(int status, String type, String body) {}

  private StatusServer(
      HttpServer server, Supplier<List<TableStatus>> tables, Supplier<Ingest.Health> health) {
    this.server = server;
    this.tables = tables;
    this.health = health;
    ThreadFactory daemons =
        task -> {
          Thread thread = new Thread(task, "icefold-http");
          thread.setDaemon(true);
          return thread;
        };
    requests =
        new ThreadPoolExecutor(
            REQUEST_THREADS,
            REQUEST_THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            daemons);
    requests.allowCoreThreadTimeOut(true);
    sampler = new ScheduledThreadPoolExecutor(1, daemons, new ThreadPoolExecutor.DiscardPolicy());
  }

  /**
   * Starts serving. Several instances on one machine cannot all have the default port, so the later
   * ones take a free one.
   *
   * @throws IcefoldException when any other address cannot be had
   */
  public static StatusServer start(
      InetSocketAddress address,
      Supplier<List<TableStatus>> tables,
      Supplier<Ingest.Health> health) {
    // Without these limits, clients that hang would use up the threads that answer health checks.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "10");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", "30");
    StatusServer status;
    try {
      status = new StatusServer(bind(address), tables, health);
    } catch (IOException e) {
      throw new IcefoldException(
          "Cannot serve the status page on %s:%d: %s. Set 'http' to a free address of this machine, or to off."
              .formatted(address.getHostString(), address.getPort(), e.getMessage()),
          e);
    }
    status.server.setExecutor(status.requests);
    status.server.createContext("/", status::handle);
    status.server.start();
    status.sampler.execute(status::sample);
    return status;
  }

  /** Where the page is. */
  public String url() {
    String host = server.getAddress().getHostString();
    return "http://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + server.getAddress().getPort()
        + "/";
  }

  @Override
  public void close() {
    sampler.shutdownNow();
    server.stop(0);
    requests.shutdownNow();
  }

  private static HttpServer bind(InetSocketAddress address) throws IOException {
    try {
      return HttpServer.create(address, 0);
    } catch (BindException e) {
      if (address.getPort() != DEFAULT_PORT) {
        throw e;
      }
      HttpServer other = HttpServer.create(new InetSocketAddress(address.getAddress(), 0), 0);
      LOG.warn(
          "Port {} is taken, perhaps by another instance, so the status page and metrics are on"
              + " port {}. Set 'http' to choose one.",
          DEFAULT_PORT,
          other.getAddress().getPort());
      return other;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each sample schedules the next.
  private void sample() {
    Duration step = history.add(Instant.now(), tables.get());
    sampler.schedule(this::sample, step.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      boolean head = exchange.getRequestMethod().equals("HEAD");
      Response response =
          head || exchange.getRequestMethod().equals("GET")
              ? respond(exchange.getRequestURI().getPath(), exchange.getRequestURI().getRawQuery())
              : new Response(405, TEXT, "This server is read-only.\n");
      Headers headers = exchange.getResponseHeaders();
      headers.set("Allow", "GET, HEAD");
      headers.set("Content-Type", response.type());
      headers.set("Cache-Control", "no-store");
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Content-Security-Policy", "default-src 'self'");
      byte[] body = response.body().getBytes(UTF_8);
      exchange.sendResponseHeaders(response.status(), head ? -1 : body.length);
      if (!head) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Response respond(String path, @Nullable String query) throws IOException {
    return switch (path) {
      case "/" -> resource("index.html", "text/html; charset=utf-8");
      case "/page.css" -> resource("page.css", "text/css; charset=utf-8");
      case "/page.js", "/chart.js", "/format.js" ->
          resource(path.substring(1), "text/javascript; charset=utf-8");
      case "/icon.svg" -> resource("icon.svg", "image/svg+xml");
      case "/status.json" -> {
        String chosen = query == null ? "" : URLDecoder.decode(query, UTF_8);
        yield new Response(200, JSON, PageData.json(health.get(), tables.get(), history, chosen));
      }
      case "/metrics" -> new Response(200, Metrics.CONTENT_TYPE, metrics().scrape());
      case "/health/live" -> probe(Ingest.Health::live);
      case "/health/ready" -> probe(Ingest.Health::ready);
      default -> new Response(404, TEXT, "Try /, /metrics, /health/live or /health/ready.\n");
    };
  }

  /** Made at the first scrape, so that an instance that nobody scrapes never loads the library. */
  private synchronized Metrics metrics() {
    if (metrics == null) {
      metrics = new Metrics(tables, health);
    }
    return metrics;
  }

  private Response probe(Predicate<Ingest.Health> passes) {
    Ingest.Health now = health.get();
    return passes.test(now)
        ? new Response(200, TEXT, "ok\n")
        : new Response(503, TEXT, Objects.requireNonNullElse(now.problem(), "starting") + "\n");
  }

  private static Response resource(String name, String type) throws IOException {
    try (InputStream in = requireNonNull(StatusServer.class.getResourceAsStream(name))) {
      return new Response(200, type, new String(in.readAllBytes(), UTF_8));
    }
  }
}
