package io.icefold.e2e.lake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefold.e2e.services.FaultProxy;
import io.icefold.e2e.services.FaultProxy.Reply;
import io.icefold.e2e.services.FaultProxy.Request;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * The few calls of Glue's API that a writer makes, with its version check and a cap on archived
 * versions.
 */
final class GlueStandIn implements FaultProxy.Rule {
  private static final int MOST_ARCHIVED_VERSIONS = 3;

  private final ObjectMapper json = new ObjectMapper();
  private final Map<String, ObjectNode> databases = new HashMap<>();
  private final Map<String, ObjectNode> tables = new HashMap<>();
  private int archived;

  static Reply error(int status, String type) {
    return Reply.of(status, "{\"__type\":\"%s\",\"Message\":\"%s\"}".formatted(type, type));
  }

  static String action(Request request) {
    return request.header("x-amz-target").replace("AWSGlue.", "");
  }

  @Override
  public synchronized Reply answer(Request request, Callable<Reply> onward) throws IOException {
    JsonNode call = json.readTree(request.body());
    String database = call.path("DatabaseName").asText() + ".";
    return switch (action(request)) {
      case "GetDatabase" -> get("Database", databases.get(call.get("Name").asText()));
      case "GetTable" -> get("Table", tables.get(database + call.get("Name").asText()));
      case "CreateDatabase" -> create(databases, "", call.withObjectProperty("DatabaseInput"));
      case "CreateTable" ->
          create(tables, database, call.withObjectProperty("TableInput").put("VersionId", "0"));
      case "UpdateTable" -> update(database + call.at("/TableInput/Name").asText(), call);
      default -> error(400, "UnknownOperationException");
    };
  }

  private Reply get(String kind, ObjectNode found) {
    return found == null
        ? error(400, "EntityNotFoundException")
        : Reply.of(200, json.createObjectNode().set(kind, found).toString());
  }

  private static Reply create(Map<String, ObjectNode> all, String prefix, ObjectNode input) {
    return all.putIfAbsent(prefix + input.get("Name").asText(), input) == null
        ? Reply.of(200, "{}")
        : error(400, "AlreadyExistsException");
  }

  private Reply update(String name, JsonNode call) {
    int version = tables.get(name).get("VersionId").asInt();
    if (call.path("VersionId").asInt(-1) != version) {
      return error(400, "ConcurrentModificationException");
    }
    if (!call.path("SkipArchive").asBoolean() && ++archived > MOST_ARCHIVED_VERSIONS) {
      return error(400, "ResourceNumberLimitExceededException");
    }
    tables.put(
        name,
        call.withObjectProperty("TableInput").put("VersionId", Integer.toString(version + 1)));
    return Reply.of(200, "{}");
  }
}
