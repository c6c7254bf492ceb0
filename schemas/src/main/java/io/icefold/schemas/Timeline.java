package io.icefold.schemas;

import io.icefold.schemas.History.Era;
import io.icefold.schemas.History.Member;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Where the records of one shape fall among a table's eras. */
public final class Timeline {
  /** The record starts an era that the history does not have yet. */
  public static final int NEW_ERA = -1;

  private final List<Era> eras;
  private final boolean manySources;
  private final int[] own;

  Timeline(History history, SourceType row) {
    this.eras = history.eras();
    this.manySources = history.manySources();
    this.own =
        IntStream.range(0, eras.size())
            .filter(era -> sameShape(eras.get(era).members(), row.fields()))
            .toArray();
  }

  /** Whether every record of this shape is read alike, whatever its stamp. */
  public boolean isTimeless() {
    return own.length == 1 && own[0] == eras.size() - 1;
  }

  /** The era of a record, or {@link #NEW_ERA}. */
  public int eraOf(Stamp stamp) {
    if (own.length == 0) {
      return NEW_ERA;
    }
    int current = placeOf(stamp) - 1;
    int latestBefore = NEW_ERA;
    for (int era : own) {
      if (era == current || era == current + 1) {
        return era;
      }
      if (era < current) {
        latestBefore = era;
      }
    }
    if (latestBefore == NEW_ERA) {
      return own[0];
    }
    // A known shape counts as back only when one partition shows it going and returning.
    boolean returned =
        isOrdered(stamp) && eras.get(current).since().partition() == stamp.partition();
    return returned ? NEW_ERA : latestBefore;
  }

  /**
   * Whether a record was written after its era ended. It then lacks a later era's columns because
   * they were dropped, not because they were yet to come, and gets no defaults for them.
   */
  public boolean outlives(int era, Stamp stamp) {
    return isOrdered(stamp) && era + 1 < eras.size() && eras.get(era + 1).since().isBefore(stamp);
  }

  /** How many eras began before the stamp. */
  int placeOf(Stamp stamp) {
    int place = eras.size();
    while (place > 0 && stamp.isBefore(eras.get(place - 1).since())) {
      place--;
    }
    return place;
  }

  /** Otherwise an old record that was sent again, or a slower shard's, would look new. */
  boolean isOrdered(Stamp stamp) {
    return stamp.isFromSource() && !manySources;
  }

  static String typeName(SourceType type) {
    return type.isNested()
        ? type.kind().name().toLowerCase(Locale.ROOT)
        : type.natural().toString();
  }

  private static boolean sameShape(List<Member> members, List<SourceField> fields) {
    if (members.size() != fields.size()) {
      return false;
    }
    for (int i = 0; i < members.size(); i++) {
      Member member = members.get(i);
      SourceField field = fields.get(i);
      if (!member.name().equals(field.name())
          || !member.type().equals(typeName(field.type()))
          || !sameShape(member.fields(), field.type().fields())) {
        return false;
      }
    }
    return true;
  }
}
