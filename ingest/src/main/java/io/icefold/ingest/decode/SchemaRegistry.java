package io.icefold.ingest.decode;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.icefold.common.BadRecordException;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.Limits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** Fetches Avro schemas through Confluent's REST API. Thread-safe; a schema is fetched once. */
public final class SchemaRegistry {
  private static final String URL = "url";
  private static final String BASIC = "basic.auth.user.info";
  private static final String BEARER = "bearer.auth.token";

  /** The settings of the {@code schema-registry} section. */
  public static final Set<String> KEYS =
      Stream.concat(Stream.of(URL, BASIC, BEARER), RegistryTls.KEYS.stream())
          .collect(Collectors.toUnmodifiableSet());

  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int MAX_REFERENCES = 1_000;
  private static final int MAX_REFERENCE_DEPTH = 2 * Limits.NESTING;
  private static final int SCHEMA_NOT_FOUND = 40403;

  private final Map<String, String> settings;
  private final List<URI> servers;
  private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();
  private @Nullable HttpClient client;

  /**
   * Checks the settings, and connects only when a schema is needed.
   *
   * @throws IcefoldException when they are wrong
   */
  public SchemaRegistry(Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
    this.servers =
        Arrays.stream(settings.getOrDefault(URL, "").split(","))
            .map(SchemaRegistry::server)
            .toList();
    if (servers.isEmpty()) {
      throw badUrl();
    }
    if (settings.containsKey(BASIC) && settings.containsKey(BEARER)) {
      throw new IcefoldException(
          "`schema-registry` has both `%s` and `%s`. Keep one.".formatted(BASIC, BEARER));
    }
    if (!settings.getOrDefault(BEARER, "").strip().matches("[!-~]*")) {
      throw new IcefoldException(
          "`%s` under `schema-registry` has characters that a token cannot have."
              .formatted(BEARER));
    }
  }

  private static URI server(String url) {
    try {
      URI server = new URI(url.strip().replaceFirst("/+$", ""));
      if (server.getHost() == null || !String.valueOf(server.getScheme()).matches("(?i)https?")) {
        throw badUrl();
      }
      return server;
    } catch (URISyntaxException e) {
      throw badUrl();
    }
  }

  private static IcefoldException badUrl() {
    return new IcefoldException(
        "`schema-registry` needs a `url` such as http://localhost:8081, or several with commas.");
  }

  /**
   * May block.
   *
   * @throws BadRecordException when the registry has no such Avro schema
   * @throws UncheckedIOException for a fault that may pass
   */
  Schema schema(int id) {
    Schema schema = schemas.get(id);
    if (schema == null) {
      Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION);
      parser.setValidateDefaults(false);
      schema = parse(id, get("/schemas/ids/" + id), parser, new HashSet<>(), 0);
      schemas.put(id, schema);
    }
    return schema;
  }

  /** The parser remembers the named types of the references, which it reads first. */
  private Schema parse(int id, JsonNode answer, Schema.Parser parser, Set<String> seen, int depth) {
    if (!answer.path("schemaType").asText("AVRO").equals("AVRO")) {
      throw unusable(id, "is not Avro. Use an Avro or a JSON converter for this topic");
    }
    for (JsonNode reference : answer.path("references")) {
      String path =
          "/subjects/%s/versions/%s?deleted=true"
              .formatted(segment(reference.path("subject")), segment(reference.path("version")));
      if (seen.size() > MAX_REFERENCES || depth > MAX_REFERENCE_DEPTH) {
        throw unusable(id, "has more than " + MAX_REFERENCES + " references, or too long a chain");
      }
      if (seen.add(path)) {
        parse(id, get(path), parser, seen, depth + 1);
      }
    }
    try {
      return parser.parse(answer.path("schema").asText());
    } catch (RuntimeException e) {
      throw unusable(id, "is not a valid Avro schema. Check that `url` names the topic's registry");
    }
  }

  private static String segment(JsonNode text) {
    return URLEncoder.encode(text.asText(), StandardCharsets.UTF_8).replace("+", "%20");
  }

  private static BadRecordException unusable(int id, String why) {
    return new BadRecordException("Schema %s of the schema registry %s.".formatted(id, why));
  }

  /** Tries each server in turn. */
  private JsonNode get(String path) {
    IOException failure = null;
    for (URI server : servers) {
      try {
        return get(server, path);
      } catch (IOException e) {
        failure = e;
      }
    }
    throw new UncheckedIOException(requireNonNull(failure).getMessage(), failure);
  }

  private JsonNode get(URI server, String path) throws IOException {
    // Built anew, so that a password in the URL is in no request line and no message.
    String address =
        server.getScheme()
            + "://"
            + server.getRawAuthority().replaceFirst(".*@", "")
            + server.getRawPath();
    HttpResponse<String> response = send(address, path, authorization(server));
    int status = response.statusCode();
    JsonNode body = json(response.body());
    if (status == 200 && body.hasNonNull("schema")) {
      return body;
    }
    if (status == 404 && body.path("error_code").asInt() == SCHEMA_NOT_FOUND) {
      throw new BadRecordException(
          ("The schema registry at %s does not have %s. Check that `url` under `schema-registry`"
                  + " names the registry that this topic's producer uses.")
              .formatted(address, path));
    }
    String remedy =
        status == 401 || status == 403
            ? "Check `%s` or `%s` under `schema-registry`.".formatted(BASIC, BEARER)
            : "Check the registry, and that `url` names its Confluent-compatible API.";
    throw new IOException(
        "The schema registry at %s gave no schema for %s (HTTP %s). %s"
            .formatted(address, path, status, remedy));
  }

  private HttpResponse<String> send(String address, String path, @Nullable String authorization)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(address + path))
            .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
    if (authorization != null) {
      request.header("Authorization", authorization);
    }
    Future<HttpResponse<String>> response =
        client().sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    try {
      return response.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("Interrupted while asking the schema registry at " + address, e);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException(
          "Cannot reach the schema registry at %s: %s. Check `url` and the `ssl` settings."
              .formatted(address, Objects.requireNonNullElse(e.getCause(), "no answer in time")),
          e);
    } finally {
      response.cancel(true);
    }
  }

  private @Nullable String authorization(URI server) {
    String token = settings.get(BEARER);
    String user = settings.getOrDefault(BASIC, server.getUserInfo());
    if (token != null) {
      return "Bearer " + token.strip();
    }
    return user == null
        ? null
        : "Basic " + Base64.getEncoder().encodeToString(user.getBytes(StandardCharsets.UTF_8));
  }

  private static JsonNode json(String body) {
    try {
      return JsonUtil.mapper().readTree(body);
    } catch (JsonProcessingException notJson) {
      return JsonUtil.mapper().missingNode();
    }
  }

  private synchronized HttpClient client() {
    if (client == null) {
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .sslContext(RegistryTls.context(settings))
              .build();
    }
    return client;
  }
}
