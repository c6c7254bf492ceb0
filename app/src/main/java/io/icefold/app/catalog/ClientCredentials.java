package io.icefold.app.catalog;

import io.icefold.common.Failures;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthConfig;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.apache.iceberg.rest.responses.OAuthTokenResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * OAuth2's client credentials flow, which fetches a token whenever a request needs one. Iceberg's
 * own refreshes on a timer, and stops for good once a refresh has failed.
 */
public final class ClientCredentials implements AuthManager {
  private static final Logger LOG = LoggerFactory.getLogger(ClientCredentials.class);

  /**
   * Shared, because Iceberg makes a manager for each client: the catalog's, and each S3 signer's.
   */
  private static final Map<List<Object>, SignIn> SIGN_INS = new ConcurrentHashMap<>();

  /** Iceberg calls this with the catalog's name. */
  public ClientCredentials(@SuppressWarnings("unused") String name) {}

  /** Makes the next request fetch a token. Returns false when there was none to forget. */
  static boolean forgetToken(Map<String, String> properties) {
    return signIn(properties).forget();
  }

  private static SignIn signIn(Map<String, String> properties) {
    AuthConfig config = AuthConfig.fromProperties(properties);
    List<Object> key =
        Arrays.asList(
            properties.get(CatalogProperties.URI),
            config.oauth2ServerUri(),
            config.credential(),
            config.scope(),
            config.optionalOAuthParams());
    return SIGN_INS.computeIfAbsent(key, unused -> new SignIn(config));
  }

  @Override
  public AuthSession catalogSession(RESTClient client, Map<String, String> properties) {
    SignIn signIn = signIn(properties);
    RESTClient anonymous = client.withAuthSession(AuthSession.EMPTY);
    return new AuthSession() {
      @Override
      public HTTPRequest authenticate(HTTPRequest request) {
        return new OAuth2Util.AuthSession(
                OAuth2Util.authHeaders(signIn.token(anonymous)), signIn.config)
            .authenticate(request);
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}

  private static final class SignIn {
    final AuthConfig config;
    private @Nullable String token;
    private long renewAtMillis;
    private long expiresAtMillis;

    SignIn(AuthConfig config) {
      this.config = config;
    }

    synchronized String token(RESTClient client) {
      long now = System.currentTimeMillis();
      if (token == null || now >= renewAtMillis) {
        try {
          token = fetch(client, now);
        } catch (RESTException e) {
          if (token == null || now >= expiresAtMillis) {
            throw explain(e);
          }
          LOG.debug("Keeping the catalog's token, as no new one was given", e);
          renewAtMillis = now + (expiresAtMillis - now) / 2;
        }
      }
      return token;
    }

    private String fetch(RESTClient client, long now) {
      OAuthTokenResponse reply =
          OAuth2Util.fetchToken(
              client,
              Map.of(),
              config.credential(),
              config.scope(),
              config.oauth2ServerUri(),
              config.optionalOAuthParams());
      // A token without a stated life is used until the catalog refuses it.
      long life = 1000L * Objects.requireNonNullElse(reply.expiresInSeconds(), Integer.MAX_VALUE);
      renewAtMillis = now + life * 3 / 4;
      expiresAtMillis = now + life;
      return reply.token();
    }

    /** Leaves out the server's text, which may quote the request. */
    private static RESTException explain(RESTException failure) {
      boolean refused =
          failure instanceof NotAuthorizedException
              || failure instanceof BadRequestException
              || String.valueOf(failure.getMessage()).matches("(?s).*\\(code: 40[013],.*");
      return refused
          ? new NotAuthorizedException(
              "The token endpoint refused to sign icefold in. Correct 'credential' (ID:SECRET) or 'scope'")
          : new RESTException("The token endpoint gave no token: %s", Failures.describe(failure));
    }

    synchronized boolean forget() {
      boolean had = expiresAtMillis > 0;
      renewAtMillis = 0;
      token = null;
      return had;
    }
  }
}
