package io.icefold.app.storage;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.DelegateFileIO;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Iceberg's S3 client, with a limit on each request's time, and shared by tables with equal
 * settings.
 */
@SuppressWarnings("serial") // Nothing here sends a factory to another process.
public final class S3Clients implements S3FileIOAwsClientFactory {
  /**
   * The socket's timeout covers only reading. This ends an upload that the server stopped taking.
   */
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(5);

  private static final Pattern CLIENT_SETTING =
      Pattern.compile("(s3|client|http-client|glue|lakeformation)\\..*");

  /** An {@code S3FileIO} closes itself when it is collected. */
  private static final Cache<Map<String, String>, DelegateFileIO> SHARED =
      Caffeine.newBuilder().weakValues().build();

  private Map<String, String> properties = Map.of();

  static DelegateFileIO shared(Map<String, String> settings) {
    Map<String, String> key = new HashMap<>(settings);
    if (!Boolean.parseBoolean(settings.get(S3FileIOProperties.REMOTE_SIGNING_ENABLED))) {
      key.keySet().removeIf(name -> !CLIENT_SETTING.matcher(name).matches());
    }
    return SHARED.get(key, unused -> open(settings));
  }

  private static DelegateFileIO open(Map<String, String> settings) {
    Map<String, String> properties = new HashMap<>(settings);
    properties.put("init-creation-stacktrace", "false");
    if (!properties.containsKey("client.factory")) {
      properties.putIfAbsent(S3FileIOProperties.CLIENT_FACTORY, S3Clients.class.getName());
    }
    S3FileIO io = new S3FileIO();
    io.initialize(properties);
    return io;
  }

  @Override
  public void initialize(Map<String, String> newProperties) {
    properties = newProperties;
  }

  @Override
  public S3Client s3() {
    AwsClientProperties aws = new AwsClientProperties(properties);
    S3FileIOProperties s3 = new S3FileIOProperties(properties);
    var client =
        S3Client.builder()
            .overrideConfiguration(limits -> limits.apiCallAttemptTimeout(REQUEST_TIMEOUT));
    new HttpClientProperties(properties).applyHttpClientConfigurations(client);
    aws.applyClientRegionConfiguration(client);
    aws.applyLegacyMd5Plugin(client);
    s3.applyCredentialConfigurations(aws, client);
    s3.applyEndpointConfigurations(client);
    s3.applyRetryConfigurations(client);
    s3.applyS3AccessGrantsConfigurations(client);
    s3.applyServiceConfigurations(client);
    s3.applySignerConfiguration(client);
    return client.build();
  }

  @Override
  public S3AsyncClient s3Async() {
    throw new UnsupportedOperationException(
        "icefold has no asynchronous S3 client. Remove s3.analytics-accelerator.enabled from the 'catalog' section");
  }
}
