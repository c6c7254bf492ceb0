package io.icefold.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import io.icefold.writer.TableSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the schema for editors, the example and the manual to the parser. */
class JsonSchemaTest {
  private static final Path SCHEMA = Path.of("../docs/icefold.schema.json");
  private static final String SETTINGS = "/properties/defaults/properties";

  @TempDir Path folder;

  private static JsonNode at(String pointer) throws IOException {
    return new ObjectMapper().readTree(SCHEMA.toFile()).at(pointer);
  }

  private static List<String> keys(String pointer) throws IOException {
    return at(pointer).propertyStream().map(Map.Entry::getKey).toList();
  }

  private static List<?> violations(String yaml) throws IOException {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
        .getSchema(Files.readString(SCHEMA))
        .validate(yaml, InputFormat.YAML);
  }

  private TableSettings defaults(String setting) throws IOException {
    return Config.load(Files.writeString(folder.resolve("c.yaml"), "defaults: {" + setting + "}"))
        .defaults();
  }

  @Test
  void hasTheParsersKeys() throws IOException {
    assertThat(keys("/properties")).hasSameElementsAs(Config.KEYS);
    assertThat(keys(SETTINGS)).hasSameElementsAs(TableSettingsReader.KEYS);
    assertThat(keys("/properties/tables/items/properties"))
        .hasSameElementsAs(ConfiguredRoutes.KEYS);
    assertThat(keys(SETTINGS + "/restore-points/properties"))
        .hasSameElementsAs(TableSettingsReader.RESTORE_POINT_KEYS);
    assertThat(keys("/definitions/column/properties")).hasSameElementsAs(ColumnsReader.KEYS);
  }

  @Test
  void hasTheParsersChoicesAndDefaults() throws IOException {
    for (Map.Entry<String, JsonNode> setting : at(SETTINGS).properties()) {
      String key = setting.getKey();
      List<String> choices =
          setting.getValue().at("/anyOf/0/enum").valueStream().map(JsonNode::asText).toList();
      if (choices.size() > 1) {
        assertThatThrownBy(() -> defaults(key + ": other"))
            .hasMessageEndingWith("Choose one of: " + String.join(", ", choices) + ".");
      }
      if (setting.getValue().has("default")) {
        assertThat(defaults(key + ": " + setting.getValue().get("default")))
            .as(key)
            .isEqualTo(TableSettings.DEFAULTS);
      }
    }
    for (JsonNode type : at("/definitions/type/examples")) {
      assertThat(defaults("columns: {a: " + type + "}").source().columns()).containsKey("a");
    }
  }

  @Test
  void takesTheExampleAndRefusesMistakes() throws IOException {
    String example = Files.readString(ConfigTest.EXAMPLE);

    assertThat(violations(example)).isEmpty();
    assertThat(violations(example.replace("deletes: equality", "deletes: other"))).isNotEmpty();
    assertThat(violations(example.replace("sort-by", "sorted-by"))).isNotEmpty();
  }

  @Test
  void theManualAndTheExampleHaveEveryKey() throws IOException {
    List<String> keys =
        Stream.concat(Config.KEYS.stream(), ConfiguredRoutes.KEYS.stream()).toList();

    assertThat(Files.readString(Path.of("../docs/configuration.md")))
        .contains(keys.stream().map(key -> "`" + key + "`").toList());
    assertThat(Files.readString(ConfigTest.EXAMPLE))
        .contains(keys.stream().map(key -> key + ":").toList());
  }
}
