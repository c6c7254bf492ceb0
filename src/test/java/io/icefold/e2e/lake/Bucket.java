package io.icefold.e2e.lake;

import io.icefold.e2e.services.FaultProxy;
import io.icefold.e2e.services.Services;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.aws.s3.S3FileIO;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

/** A new bucket on MinIO, and a proxy in front of it for icefold. */
final class Bucket implements AutoCloseable {
  final Services.S3 service = Services.minio();
  final String name = "bucket-" + UUID.randomUUID();
  final FaultProxy proxy = new FaultProxy(service.endpoint());
  private final StsClient sts =
      StsClient.builder()
          .endpointOverride(URI.create(service.endpoint()))
          .region(Region.of(service.region()))
          .credentialsProvider(
              StaticCredentialsProvider.create(
                  AwsBasicCredentials.create(service.accessKey(), service.secretKey())))
          .build();

  Bucket() throws IOException {
    try (S3FileIO io = new S3FileIO()) {
      io.initialize(direct());
      io.client().createBucket(bucket -> bucket.bucket(name));
    }
  }

  /** Catalog properties for icefold, without credentials. */
  Map<String, String> address() {
    return new HashMap<>(
        Map.of(
            "warehouse",
            "s3://" + name + "/lake",
            "s3.endpoint",
            proxy.url(),
            "s3.path-style-access",
            "true",
            "client.region",
            service.region()));
  }

  /** Catalog properties for icefold. */
  Map<String, String> proxied() {
    Map<String, String> properties = address();
    properties.put("s3.access-key-id", service.accessKey());
    properties.put("s3.secret-access-key", service.secretKey());
    return properties;
  }

  /** Catalog properties for Iceberg's own client, which sees only what has really been uploaded. */
  Map<String, String> direct() {
    Map<String, String> properties = proxied();
    properties.put("s3.endpoint", service.endpoint());
    properties.put("io-impl", S3FileIO.class.getName());
    return properties;
  }

  /** New temporary credentials from MinIO, for the actions that match the pattern. */
  Credentials session(String actions) {
    String policy =
        "{'Version':'2012-10-17','Statement':[{'Effect':'Allow','Action':['s3:ListBucket','%s'],'Resource':['arn:aws:s3:::*']}]}"
            .formatted(actions)
            .replace('\'', '"');
    return sts.assumeRole(
            role -> role.roleArn("arn:aws:iam::0:role/any").roleSessionName("test").policy(policy))
        .credentials();
  }

  static Map<String, String> properties(Credentials session) {
    return Map.of(
        "s3.access-key-id",
        session.accessKeyId(),
        "s3.secret-access-key",
        session.secretAccessKey(),
        "s3.session-token",
        session.sessionToken());
  }

  @Override
  public void close() throws IOException {
    sts.close();
    proxy.close();
  }
}
