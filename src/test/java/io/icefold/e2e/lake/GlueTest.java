package io.icefold.e2e.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Result;
import io.icefold.e2e.services.FaultProxy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against a stand-in for Glue on loopback, with the files on MinIO. */
class GlueTest extends LakeTest {
  private FaultProxy glue;
  private Catalog reader;

  @BeforeEach
  void startGlue() throws IOException {
    // Iceberg has no catalog property for Glue's credentials.
    System.setProperty("aws.accessKeyId", "glue-user");
    System.setProperty("aws.secretAccessKey", "Glue-secret");
    Bucket bucket = closeLater(new Bucket());
    GlueStandIn service = new GlueStandIn();
    glue = closeLater(new FaultProxy(null));
    glue.always(service);
    FaultProxy sound = closeLater(new FaultProxy(null));
    sound.always(service);
    configure(with(bucket.proxied(), "type", "glue", "glue.endpoint", glue.url()));
    reader = reader(with(bucket.direct(), "type", "glue", "glue.endpoint", sound.url()));
  }

  @AfterEach
  void forgetCredentials() {
    System.clearProperty("aws.accessKeyId");
    System.clearProperty("aws.secretAccessKey");
  }

  /**
   * The SDK sends a request again after 500, and not after 507 or once its retry budget is spent.
   */
  @Test
  void keepsCommitsThatLandWithAServerError() {
    AtomicInteger updates = new AtomicInteger();
    glue.when(
        request -> GlueStandIn.action(request).equals("UpdateTable"),
        (request, onward) -> {
          FaultProxy.Reply reply = onward.call();
          int turn = updates.incrementAndGet() % 5;
          return turn == 1
              ? GlueStandIn.error(507, "InternalServiceException")
              : turn == 3 ? GlueStandIn.error(500, "InternalServiceException") : reply;
        });

    runMainJob(reader);

    assertThat(updates).hasValueGreaterThan(5);
  }

  @Test
  void namesARefusal() {
    glue.always((request, onward) -> GlueStandIn.error(400, "UnrecognizedClientException"));
    change();

    for (Result result : List.of(icefold.run("check"), icefold.run("run", "--until-caught-up"))) {
      assertThat(result.expect(1).err())
          .contains("in Glue: the credentials were refused")
          .doesNotContain("Glue-secret");
    }
  }
}
