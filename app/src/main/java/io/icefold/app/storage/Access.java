package io.icefold.app.storage;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The settings and credentials with which one table reaches S3. Iceberg keeps what a catalog vended
 * with the table for good, unless the catalog names an endpoint to refresh it; this asks again.
 */
final class Access {
  private static final Logger LOG = LoggerFactory.getLogger(Access.class);
  private static final String SESSION_TOKEN = "s3.session-token";
  private static final String EXPIRES_AT = "s3.session-token-expires-at-ms";

  /** The shortest session that STS issues. */
  private static final Duration ASSUMED_LIFE = Duration.ofMinutes(15);

  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);

  private Map<String, String> properties = Map.of();
  private List<StorageCredential> credentials = List.of();
  private @Nullable Supplier<Access> source;
  private long askedAtMillis;

  synchronized void grant(
      Map<String, String> newProperties, List<StorageCredential> newCredentials) {
    properties = newProperties;
    credentials = List.copyOf(newCredentials);
    askedAtMillis = System.currentTimeMillis();
  }

  synchronized List<StorageCredential> credentials() {
    return credentials;
  }

  synchronized void renewFrom(Supplier<Access> newSource) {
    source = newSource;
  }

  /**
   * The properties for a location, with credentials that are not about to expire if it can be
   * helped.
   */
  synchronized Map<String, String> at(String location) {
    Map<String, String> settings = current(location);
    if (source != null && settings.containsKey(SESSION_TOKEN) && isHalfSpent(settings)) {
      try {
        renew(source);
      } catch (RuntimeException e) {
        LOG.debug("Keeping the storage credentials, as the catalog gave no new ones", e);
      }
      return current(location);
    }
    return settings;
  }

  /** After the storage has refused these properties: whether there are now others to try. */
  synchronized boolean replace(String location, Map<String, String> refused) {
    if (source != null && current(location).equals(refused)) {
      renew(source);
    }
    return !current(location).equals(refused);
  }

  private void renew(Supplier<Access> from) {
    askedAtMillis = System.currentTimeMillis();
    Access fresh = from.get();
    grant(fresh.properties, fresh.credentials);
  }

  private boolean isHalfSpent(Map<String, String> settings) {
    long expiresAt =
        PropertyUtil.propertyAsLong(settings, EXPIRES_AT, askedAtMillis + ASSUMED_LIFE.toMillis());
    return System.currentTimeMillis() - askedAtMillis
        > Math.max(LEAST_PAUSE.toMillis(), (expiresAt - askedAtMillis) / 2);
  }

  private Map<String, String> current(String location) {
    Map<String, String> settings = new HashMap<>(properties);
    credentials.stream()
        .filter(credential -> location.startsWith(credential.prefix()))
        .max(Comparator.comparingInt(credential -> credential.prefix().length()))
        .ifPresent(credential -> settings.putAll(credential.config()));
    if (source != null) {
      settings.put("client.refresh-credentials-enabled", "false");
    }
    return settings;
  }

  /** The locations, in groups that share their credentials. */
  synchronized Collection<List<String>> group(List<String> locations) {
    return locations.stream()
        .collect(
            Collectors.groupingBy(
                location ->
                    credentials.stream()
                        .map(StorageCredential::prefix)
                        .filter(location::startsWith)
                        .toList()))
        .values();
  }
}
