package io.icefold.e2e.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefold.e2e.Icefold;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A deployment and a topic for each test. */
abstract class CommandFixture {
  @TempDir Path folder;
  final Orders orders = new Orders();
  Icefold icefold;

  @BeforeEach
  void configure() {
    icefold = new Icefold(folder).configure(orders.config());
  }

  @AfterEach
  void close() throws IOException {
    icefold.close();
  }

  JsonNode status() throws IOException {
    return new ObjectMapper()
        .readTree(icefold.run("status", "--json").expect(0).out())
        .at("/tables/0");
  }
}
