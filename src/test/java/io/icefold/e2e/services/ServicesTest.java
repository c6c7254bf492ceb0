package io.icefold.e2e.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class ServicesTest {
  @Test
  void eachTestGetsADatabaseOfItsOwn() throws Exception {
    Services.postgres().execute("CREATE TABLE mine (id int)");

    assertThat(
            Services.postgres().number("SELECT count(*) FROM pg_tables WHERE tablename = 'mine'"))
        .isZero();
  }

  @Test
  void storageRefusesStrangers() throws IOException {
    URI buckets = URI.create(Services.minio().endpoint());

    assertThat(((HttpURLConnection) buckets.toURL().openConnection()).getResponseCode())
        .isEqualTo(403);
  }

  @Test
  void aMissingProgramSkipsItsTestExceptInCi() {
    assertThatThrownBy(() -> Programs.missing("minio", null))
        .isInstanceOf(TestAbortedException.class)
        .hasMessageContaining("'minio'");
    assertThatThrownBy(() -> Programs.missing("minio", "true")).isInstanceOf(AssertionError.class);
  }
}
