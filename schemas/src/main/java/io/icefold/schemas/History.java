package io.icefold.schemas;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.icefold.common.IcefoldException;
import io.icefold.schemas.Sighting.Style;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a table remembers of its source's shapes, so that every instance reads an older record the
 * same way. The names of these records' components are the stored format: add to them, and raise
 * {@link #VERSION} only for what an earlier release would misread.
 *
 * @param eras the shapes of records with a schema, oldest first
 * @param untyped the newest known columns of Debezium's records without a schema
 * @param manySources whether several source tables share the topic, so that their shapes alternate
 */
record History(
    int version,
    @Nullable Style style,
    List<Era> eras,
    @Nullable Names untyped,
    List<Note> notes,
    boolean manySources) {

  static final int VERSION = 1;
  static final History NONE = new History(VERSION, null, List.of(), null, List.of(), false);

  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_EMPTY, JsonInclude.Include.ALWAYS))
          .build();

  History {
    eras = orEmpty(eras);
    notes = orEmpty(notes);
  }

  /** A shape of the source's rows, and the first record that was seen to have it. */
  record Era(Stamp since, String origin, List<Member> members) {
    Era {
      origin = Objects.requireNonNullElse(origin, "");
      members = orEmpty(members);
    }
  }

  /**
   * A source field in one era.
   *
   * @param column the table's column or nested field that takes it; null for none
   * @param type the Iceberg type that it has by default, or struct, list or map
   * @param past what rows from before the field have, should there be any; null for nothing
   */
  record Member(
      String name, @Nullable String column, String type, @Nullable Past past, List<Member> fields) {
    Member {
      fields = orEmpty(fields);
    }
  }

  /**
   * What a field's schema suggests about rows that are older than the field.
   *
   * @param value null when they may have a value, but the events do not give it
   */
  record Past(@Nullable Constant value, boolean certain) {}

  /** A value in Iceberg's JSON spelling. */
  record Constant(String type, String json) {
    static Constant of(Type type, Object value) {
      return new Constant(type.toString(), SingleValueParser.toJson(type, value));
    }

    @Nullable Object as(Type column) {
      Type own = Types.fromPrimitiveString(type);
      return Casts.cast(SingleValueParser.fromJson(own, json), own, column);
    }
  }

  /** A row's field names, and the first record that was seen to have them. */
  record Names(Stamp since, List<String> names) {
    Names {
      names = orEmpty(names);
    }
  }

  /**
   * What is known of a column or nested field beyond its type.
   *
   * @param aliases other names under which records have carried it
   * @param fill the value of rows that are older than the column
   */
  record Note(
      String column,
      List<String> aliases,
      @Nullable Undecided undecided,
      @Nullable Constant fill,
      List<Note> fields) {
    Note {
      aliases = orEmpty(aliases);
      fields = orEmpty(fields);
    }
  }

  static History parse(String json) {
    if (json.isEmpty()) {
      return NONE;
    }
    try {
      JsonNode tree = JSON.readTree(json);
      if (tree.path("version").asInt() > VERSION) {
        throw new IcefoldException(
            "The table's schema history was written by a later release of icefold. Run that"
                + " release, or a later one.");
      }
      return JSON.treeToValue(tree, History.class);
    } catch (JsonProcessingException e) {
      throw new IcefoldException(
          "The table's schema history cannot be read. Restore the table property that holds it, or"
              + " route this topic to a new table.");
    }
  }

  String toJson() {
    return JSON.valueToTree(this).toString();
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}
