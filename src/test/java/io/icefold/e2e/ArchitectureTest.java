package io.icefold.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArchitectureTest {
  /** What each module may use, and through those whatever they use. */
  private static final Map<String, List<String>> USES =
      Map.of(
          "common", List.of(),
          "schemas", List.of("common"),
          "columns", List.of("common"),
          "commit", List.of("common"),
          "deletes", List.of("columns"),
          "compaction", List.of("deletes", "commit"),
          "writer", List.of("compaction", "schemas"),
          "ingest", List.of("writer"),
          "app", List.of("ingest"));

  private static final Pattern BENCH = Pattern.compile(".*/io/icefold/bench/.*");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .withImportOption(location -> !location.matches(BENCH))
          .importPackages("io.icefold");

  static Set<String> modules() {
    return new TreeSet<>(USES.keySet());
  }

  @ParameterizedTest
  @MethodSource("modules")
  void aModuleUsesOnlyThoseBelowIt(String module) {
    Set<String> forbidden = modules();
    reachable(module).forEach(forbidden::remove);
    forbidden.add("e2e");
    noClasses()
        .that()
        .resideInAPackage(packageOf(module))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            forbidden.stream().map(ArchitectureTest::packageOf).toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void nothingBelowIngestKnowsKafka() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packageOf("ingest"), packageOf("app"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..", "kafka..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheDemoKnowsTheBroker() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.icefold.app.demo")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("kafka..", "scala..")
        .check(PRODUCT);
  }

  private static Stream<String> reachable(String module) {
    return Stream.concat(
        Stream.of(module), USES.get(module).stream().flatMap(ArchitectureTest::reachable));
  }

  private static String packageOf(String module) {
    return "io.icefold." + module + "..";
  }
}
