package io.icefold.ingest.decode;

import io.icefold.common.IcefoldException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** The schema registry's trust store and client certificate, which are set as Kafka's are. */
final class RegistryTls {
  static final List<String> KEYS =
      List.of(
          "ssl.truststore.location",
          "ssl.truststore.password",
          "ssl.truststore.type",
          "ssl.truststore.certificates",
          "ssl.keystore.location",
          "ssl.keystore.password",
          "ssl.keystore.type",
          "ssl.keystore.key",
          "ssl.keystore.certificate.chain",
          "ssl.key.password");

  private RegistryTls() {}

  static SSLContext context(Map<String, String> settings) {
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      if (KEYS.stream().noneMatch(settings::containsKey)) {
        return SSLContext.getDefault();
      }
      factory.configure(new ConfigDef().withClientSslSupport().parse(settings));
      return factory.sslContext();
    } catch (KafkaException | GeneralSecurityException e) {
      throw new IcefoldException(
          "Cannot load the trust store or key store under `schema-registry`. Check each one's"
              + " location, password and type (JKS, PKCS12 or PEM).",
          e);
    }
  }
}
