package io.icefold.e2e.lake;

import io.icefold.e2e.Kafka;
import io.icefold.e2e.services.FaultProxy;
import io.icefold.e2e.services.FaultProxy.Reply;
import io.icefold.e2e.services.FaultProxy.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.rest.RESTUtil;

/** Makes a REST server ask for OAuth2 tokens, and issues them to one client. */
final class TokenServer implements FaultProxy.Rule {
  static final String PATH = "/v1/oauth/tokens";

  final String secret = Kafka.unique("Client-secret");
  private final Map<String, Instant> expiries = new ConcurrentHashMap<>();
  private final Duration life;
  private final int expiredStatus;

  TokenServer(Duration life, int expiredStatus) {
    this.life = life;
    this.expiredStatus = expiredStatus;
  }

  String credential() {
    return "icefold:" + secret;
  }

  int issued() {
    return expiries.size();
  }

  void expireAll() {
    expiries.replaceAll((token, expiry) -> Instant.MIN);
  }

  @Override
  public Reply answer(Request request, Callable<Reply> onward) throws Exception {
    if (request.is("POST", PATH)) {
      return issue(RESTUtil.decodeFormData(request.text()));
    }
    Instant expiry = expiries.get(request.header("authorization").replace("Bearer ", ""));
    if (expiry == null) {
      return RestServer.error(401, "NotAuthorizedException");
    }
    return expiry.isAfter(Instant.now())
        ? onward.call()
        : RestServer.error(expiredStatus, "AuthenticationTimeoutException");
  }

  private Reply issue(Map<String, String> form) {
    if (!secret.equals(form.get("client_secret"))) {
      return Reply.of(
          401,
          "{\"error\":\"invalid_client\",\"error_description\":\"Not %s\"}"
              .formatted(form.get("client_secret")));
    }
    String token = UUID.randomUUID().toString();
    expiries.put(token, Instant.now().plus(life));
    return Reply.of(
        200,
        "{\"access_token\":\"%s\",\"token_type\":\"bearer\",\"expires_in\":%s}"
            .formatted(token, life.toSeconds()));
  }
}
