package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Result;
import io.icefold.e2e.services.Database;
import io.icefold.e2e.services.Services;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Both {@code check} and {@code run} name a refusal, without the secret, and nothing is lost by it.
 */
class RefusalTest extends LakeTest {
  private static final String WRONG = "Wrong-secret-7";

  private Bucket bucket;
  private Map<String, String> sound;

  private void onS3() throws IOException {
    bucket = closeLater(new Bucket());
    sound = with(bucket.proxied(), "uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
  }

  private void assertRefused(Map<String, String> catalog, String cause, String... secrets) {
    configure(catalog);
    change();
    for (Result result : List.of(icefold.run("check"), icefold.run("run", "--until-caught-up"))) {
      assertThat(result.expect(1).err()).contains(cause);
      assertThat(result.out() + result.err()).doesNotContain(secrets);
    }
  }

  private void assertRecovers() {
    configure(sound);
    icefold.catchUp();
    assertMirroredIn(reader(with(bucket.direct(), "type", "jdbc", "uri", sound.get("uri"))));
  }

  @Test
  void aMissingBucket() throws IOException {
    onS3();
    assertRefused(
        with(sound, "warehouse", "s3://no-such-bucket/lake"),
        "the bucket does not exist",
        bucket.service.secretKey());
    assertRecovers();
  }

  @Test
  void wrongCredentialsForANewTableAndForOneThatExists() throws IOException {
    onS3();
    assertRefused(
        with(sound, "s3.access-key-id", "nobody"),
        "the credentials were refused",
        bucket.service.secretKey());
    assertRecovers();

    // Only another process has to fetch the table's metadata.
    configure(with(sound, "s3.secret-access-key", WRONG));
    assertThat(icefold.start("run", "--until-caught-up").finish().expect(1).err())
        .contains("Cannot read s3://" + bucket.name, "the credentials were refused")
        .doesNotContain(WRONG);
  }

  @Test
  void aRefusedWrite() throws IOException {
    onS3();
    change();
    assertRecovers();
    Map<String, String> readOnly = Bucket.properties(bucket.session("s3:GetObject"));
    Map<String, String> catalog = new HashMap<>(sound);
    catalog.putAll(readOnly);

    assertRefused(
        catalog,
        "access was denied",
        readOnly.get("s3.secret-access-key"),
        readOnly.get("s3.session-token"));
    assertRecovers();
  }

  @Test
  void aWrongDatabasePassword() throws Exception {
    Database database = Services.postgres();
    assertRefused(
        Map.of("uri", database.url().replace(database.password(), WRONG)),
        "password authentication failed",
        WRONG);
  }

  @Test
  void aWrongClientSecret() throws Exception {
    RestServer rest = restOnDisk();
    rest.proxy.always(new TokenServer(Duration.ofHours(1), 401));
    assertRefused(
        rest.client(Map.of("credential", "icefold:" + WRONG)), "The token endpoint refused", WRONG);
  }
}
