package io.icefold.ingest.decode;

import io.icefold.schemas.ConfigLines;
import io.icefold.schemas.Sighting;
import io.icefold.schemas.Sighting.Style;
import io.icefold.schemas.SourceField;
import io.icefold.schemas.SourceRules;
import io.icefold.schemas.SourceType;
import io.icefold.schemas.SourceType.Kind;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects the settings that records show to be lossy. */
final class Advice {
  private static final String CONNECT_TIME = "org.apache.kafka.connect.data.Time";
  private static final int MAX_NAMES = 8;

  /** The arrays for which PostgreSQL's connector has a placeholder. */
  private static final Set<Kind> MARKED_ELEMENTS =
      Set.of(Kind.STRING, Kind.UUID, Kind.LONG, Kind.DATE, Kind.BYTES, Kind.INT);

  private final SourceRules rules;

  /** Each finding's text, with the columns that it is about. */
  private final Map<String, Set<String>> findings = new LinkedHashMap<>();

  private boolean keepsNulls;

  private static final String NULLS =
      "Unless the connector has `value.converter.replace.null.with.default=false`, a NULL arrives"
          + " as the column's default in %s.";

  Advice(SourceRules rules) {
    this.rules = rules;
  }

  List<String> lines() {
    return findings.entrySet().stream()
        .filter(finding -> !(keepsNulls && finding.getKey().equals(NULLS)))
        .map(finding -> finding.getKey().formatted(String.join(", ", finding.getValue())))
        .toList();
  }

  void note(Sighting sighting) {
    if (sighting.type().kind() == Kind.UNTYPED && sighting.style() != Style.BARE) {
      add(
          "The records have no schemas, so decimals, dates and times that `columns` does not name"
              + " are stored as base64 text and bare numbers. Name them there, or set"
              + " `value.converter.schemas.enable=true`.",
          null);
    }
    if (sighting.style() != Style.ENVELOPE && sighting.isFromDatabase()) {
      add(
          "ExtractNewRecordState drops TRUNCATE, and with `delete.tombstone.handling.mode=drop`"
              + " deletes too. Remove the transform to keep both.",
          null);
    }
    for (SourceField field : sighting.type().fields()) {
      noteField(field, sighting);
    }
    for (String name : rules.excludeColumns()) {
      String top = name.split("\\.", -1)[0];
      if (sighting.type().isNested()
          && sighting.type().fields().stream()
              .noneMatch(f -> f.name().equalsIgnoreCase(name) || f.name().equalsIgnoreCase(top))) {
        add("`exclude-columns` names %s, which the records do not have.", name);
      }
    }
  }

  private void noteField(SourceField field, Sighting sighting) {
    SourceType type = field.type();
    Object value = sighting.row().get(field.name());
    if (field.optional() && field.defaultValue() != null) {
      keepsNulls |= value == null && sighting.row().containsKey(field.name());
      add(NULLS, field.name());
    }
    if (type.name().startsWith(CONNECT_TIME) && sighting.isFromDatabase()) {
      add(
          "`time.precision.mode=connect` cuts %s to milliseconds. Set"
              + " `time.precision.mode=adaptive_time_microseconds`.",
          field.name());
    }
    if (type.name().equals("io.debezium.time.MicroDuration")) {
      add(
          "Months in %s arrive as an average number of microseconds. Set"
              + " `interval.handling.mode=string`.",
          field.name());
    }
    if (sighting.isFromPostgres()
        && type.kind() == Kind.LIST
        && !MARKED_ELEMENTS.contains(type.fields().get(0).type().kind())) {
      add(
          "A large array in %s arrives as NULL when an update leaves it unchanged. Set REPLICA"
              + " IDENTITY FULL on the source table.",
          field.name());
    }
    if (List.of("mysql", "mariadb").contains(sighting.connector()) && type.kind() == Kind.LONG) {
      add(
          "A BIGINT UNSIGNED above 2^63 arrives negative. If %s may be one, set"
              + " `bigint.unsigned.handling.mode=precise`.",
          field.name());
    }
    if (type.kind() == Kind.DOUBLE && sighting.isFromDatabase() && !hasDecimal(sighting)) {
      add(
          "If %s is a DECIMAL or NUMERIC in the source, `decimal.handling.mode=double` rounds it."
              + " Set `decimal.handling.mode=precise`.",
          field.name());
    }
  }

  private static boolean hasDecimal(Sighting sighting) {
    return sighting.type().fields().stream().anyMatch(f -> f.type().kind() == Kind.DECIMAL);
  }

  private void add(String finding, @Nullable String column) {
    Set<String> columns = findings.computeIfAbsent(finding, each -> new LinkedHashSet<>());
    if (column != null && columns.size() < MAX_NAMES) {
      columns.add(ConfigLines.quoted(column));
    }
  }
}
