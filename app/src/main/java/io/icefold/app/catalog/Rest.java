package io.icefold.app.catalog;

import static java.util.Objects.requireNonNull;

import io.icefold.app.storage.StorageIO;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;

/** Iceberg's REST catalog, made to outlive its token and the storage credentials that it vends. */
final class Rest extends RESTCatalog {
  Rest() {
    super(Rest::client);
  }

  /** Chooses how to sign in, where the section leaves that open or to Iceberg's OAuth2. */
  static void chooseSignIn(Map<String, String> properties) {
    boolean signed =
        AuthProperties.AUTH_TYPE_SIGV4.equals(properties.get(AuthProperties.AUTH_TYPE))
            || Boolean.parseBoolean(properties.get("rest.sigv4-enabled"));
    String key = signed ? AuthProperties.SIGV4_DELEGATE_AUTH_TYPE : AuthProperties.AUTH_TYPE;
    if (properties
        .getOrDefault(key, AuthProperties.AUTH_TYPE_OAUTH2)
        .equalsIgnoreCase(AuthProperties.AUTH_TYPE_OAUTH2)) {
      if (properties.containsKey(OAuth2Properties.CREDENTIAL)) {
        properties.put(key, ClientCredentials.class.getName());
      } else if (properties.containsKey(OAuth2Properties.TOKEN)) {
        properties.put(key, AuthProperties.AUTH_TYPE_OAUTH2);
      }
    }
  }

  /** The server may name an {@code io-impl} of its own, for the catalog or for a table. */
  @Override
  protected RESTSessionCatalog newSessionCatalog(
      Function<Map<String, String>, RESTClient> clients) {
    return new RESTSessionCatalog(
        clients,
        (context, properties) ->
            CatalogUtil.loadFileIO(
                StorageIO.inPlaceOf(properties.get(CatalogProperties.FILE_IO_IMPL)),
                properties,
                null));
  }

  @Override
  public Table loadTable(TableIdentifier name) {
    Table table = reload(name);
    if (table.io() instanceof StorageIO storage) {
      storage.renewFrom(() -> (StorageIO) reload(name).io());
    }
    return table;
  }

  private Table reload(TableIdentifier name) {
    // A reply of "not modified" would carry no credentials.
    invalidateTable(name);
    return super.loadTable(name);
  }

  private static RESTClient client(Map<String, String> properties) {
    RESTClient client =
        HTTPClient.builder(properties)
            .uri(properties.get(CatalogProperties.URI))
            .withHeaders(RESTUtil.configHeaders(properties))
            .build();
    return properties.containsKey(OAuth2Properties.CREDENTIAL)
        ? signingInAgain(client, properties)
        : client;
  }

  /** Sends a request once more, with a new token, when the server has turned the old one away. */
  private static RESTClient signingInAgain(RESTClient client, Map<String, String> properties) {
    return (RESTClient)
        Proxy.newProxyInstance(
            RESTClient.class.getClassLoader(),
            new Class<?>[] {RESTClient.class},
            (proxy, method, arguments) -> {
              try {
                Object result = call(client, method, arguments);
                return result instanceof RESTClient child
                    ? signingInAgain(child, properties)
                    : result;
              } catch (RESTException e) {
                // Forms are the requests for tokens.
                if (!isTokenRefused(e)
                    || method.getName().equals("postForm")
                    || !ClientCredentials.forgetToken(properties)) {
                  throw e;
                }
                return call(client, method, arguments);
              }
            });
  }

  /** Iceberg has no exception of its own for 419, with which servers report an expired token. */
  private static boolean isTokenRefused(RESTException e) {
    return e instanceof NotAuthorizedException
        || String.valueOf(e.getMessage()).contains("(code: 419,");
  }

  private static Object call(RESTClient client, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(client, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }
}
