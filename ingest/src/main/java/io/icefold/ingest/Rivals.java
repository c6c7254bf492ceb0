package io.icefold.ingest;

import static java.util.Objects.requireNonNull;

import io.icefold.common.IcefoldException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Two deployments with one group id would each get half of a topic's partitions, and both look
 * healthy. So members note, beside the offsets that they commit, which table they write; the later
 * of two that disagree gives up.
 */
final class Rivals {
  private static final Pattern NOTE =
      Pattern.compile("icefold (\\d+) (\\S+) (\\S+) (.+)", Pattern.DOTALL);
  private static final String UNKNOWN_LOCATION = "-";

  /** A table, and where it is stored once that is known. */
  record Target(String table, @Nullable String location) {
    String locationTag() {
      return location == null ? UNKNOWN_LOCATION : Integer.toHexString(location.hashCode());
    }
  }

  private final Cluster cluster;
  private final String group;
  private final long startedMillis = System.currentTimeMillis();

  Rivals(Cluster cluster) {
    this.cluster = cluster;
    this.group = KafkaSettings.groupId(cluster.settings());
  }

  String note(String memberId, Target target) {
    return "icefold "
        + startedMillis
        + " "
        + tag(memberId)
        + " "
        + target.locationTag()
        + " "
        + target.table();
  }

  private static String tag(String memberId) {
    return Integer.toHexString(memberId.hashCode());
  }

  /** Throws when a member that started earlier writes one of these topics to another table. */
  void check(String memberId, Map<String, Target> targets) {
    Set<String> others =
        members().stream()
            .filter(member -> !member.equals(memberId))
            .map(Rivals::tag)
            .collect(Collectors.toSet());
    if (others.isEmpty()) {
      return;
    }
    cluster
        .groupOffsets(group)
        .forEach(
            (partition, committed) -> {
              Target ours = targets.get(partition.topic());
              Matcher note = NOTE.matcher(committed == null ? "" : committed.metadata());
              if (ours != null
                  && note.matches()
                  && others.contains(note.group(2))
                  && Long.parseLong(note.group(1)) < startedMillis
                  && differs(ours, note.group(3), note.group(4))) {
                throw new IcefoldException(
                    "Another deployment in consumer group '"
                        + group
                        + "' writes topic "
                        + partition.topic()
                        + " to table "
                        + note.group(4)
                        + (ours.table().equals(note.group(4))
                            ? " in another warehouse"
                            : ", not to " + ours.table())
                        + ". Each would get only some of the partitions. Give this one its own 'group.id' under 'kafka'.");
              }
            });
  }

  private static boolean differs(Target ours, String locationTag, String table) {
    return !ours.table().equals(table)
        || (ours.location() != null
            && !locationTag.equals(UNKNOWN_LOCATION)
            && !locationTag.equals(ours.locationTag()));
  }

  private List<String> members() {
    try {
      return requireNonNull(
              Cluster.await(cluster.admin().describeConsumerGroups(List.of(group)).all())
                  .get(group))
          .members()
          .stream()
          .map(MemberDescription::consumerId)
          .toList();
    } catch (GroupIdNotFoundException e) {
      return List.of();
    }
  }
}
