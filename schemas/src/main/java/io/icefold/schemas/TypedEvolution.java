package io.icefold.schemas;

import static java.util.Objects.requireNonNull;

import io.icefold.schemas.History.Era;
import io.icefold.schemas.History.Member;
import io.icefold.schemas.History.Past;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Fits a table to a record that has a schema.
 *
 * <p>Shapes arrive in any order. Each takes its place among the eras by its stamp and is compared
 * with the era before it and the one after it, so the outcome is that of reading them in order.
 */
final class TypedEvolution {
  /** An older shape than these is compared with the oldest that is kept. */
  private static final int MAX_ERAS = 32;

  private final SourceRules rules;
  private final Selection selection;
  private final TableDraft draft;
  private final Sighting sighting;
  private final Defaults defaults;
  private final Timeline timeline;
  private final List<Era> eras;
  private final boolean append;

  TypedEvolution(Evolution evolution, History history, SchemaPlanner.ValueReader values) {
    this.rules = evolution.rules();
    this.selection = evolution.selection();
    this.draft = evolution.draft();
    this.sighting = evolution.sighting();
    this.append = evolution.append();
    this.defaults = new Defaults(sighting, values);
    this.timeline = new Timeline(history, sighting.type());
    this.eras = new ArrayList<>(history.eras());
  }

  /**
   * One struct's fields in the eras around a record's. A list is null where there is no such era.
   *
   * @param own the record's era, when it is known already
   */
  private record Neighbours(
      @Nullable List<Member> before,
      @Nullable List<Member> own,
      @Nullable List<Member> after,
      List<List<Member>> all) {}

  /** One field, its column, and what the eras around it call it. */
  private static final class Link {
    final SourceField field;
    @Nullable Member before;
    @Nullable Member own;
    @Nullable Member after;
    @Nullable Column column;
    @Nullable Past past;

    Link(SourceField field) {
      this.field = field;
    }
  }

  /** Changes the draft, and returns the eras. Their members name columns by {@link Column#id}. */
  List<Era> evolve() {
    Stamp stamp = sighting.stamp();
    List<List<Member>> all = eras.stream().map(Era::members).toList();
    int known = timeline.eraOf(stamp);
    if (known != Timeline.NEW_ERA) {
      Era era = eras.get(known);
      Neighbours around = new Neighbours(null, era.members(), null, all);
      eras.set(known, new Era(era.since(), era.origin(), fit(draft.root, sighting.type(), around)));
      return eras;
    }
    int place = timeline.placeOf(stamp);
    Neighbours around =
        new Neighbours(
            place == 0 ? null : all.get(place - 1),
            null,
            place == all.size() ? null : all.get(place),
            all);
    eras.add(place, new Era(stamp, sighting.origin(), fit(draft.root, sighting.type(), around)));
    return around.after == null && eras.size() > MAX_ERAS
        ? eras.subList(eras.size() - MAX_ERAS, eras.size())
        : eras;
  }

  private List<Member> fit(Column struct, SourceType source, Neighbours around) {
    Map<String, Link> links = new LinkedHashMap<>();
    source.fields().forEach(field -> links.put(field.name(), new Link(field)));
    connect(struct, links, around);
    List<Link> kept = links.values().stream().filter(link -> isKept(struct, link)).toList();
    Set<Column> taken = new HashSet<>();
    kept.forEach(link -> takeRemembered(struct, link, taken));
    if (around.after == null) {
      kept.forEach(this::followRename);
    }
    takeByName(struct, kept, taken, around);
    for (Link link : links.values()) {
      Object seen = struct == draft.root ? sighting.row().get(link.field.name()) : null;
      boolean judge = link.own == null && link.column != null && struct.kind() == TypeID.STRUCT;
      link.past = judge ? defaults.pastOf(link.field, seen) : pastOf(link.own);
      if (link.column == null) {
        continue;
      }
      link.column.answerTo(link.field.name());
      if (around.before != null && link.before == null && link.after == null) {
        arrive(link.column, link.past, around);
      }
    }
    if (around.before == null && around.after != null) {
      fillFromLaterEra(struct, around.after, taken);
    }
    struct.children.stream().filter(child -> !taken.contains(child)).forEach(this::allowNull);
    return links.values().stream().map(link -> member(link, links.keySet(), around)).toList();
  }

  private void connect(Column struct, Map<String, Link> links, Neighbours around) {
    List<String> names = List.copyOf(links.keySet());
    if (around.own != null) {
      around.own.forEach(member -> requireNonNull(links.get(member.name())).own = member);
    }
    if (around.before != null) {
      Map<String, Member> members = byName(around.before);
      match(struct, List.copyOf(members.keySet()), names)
          .forEach((name, old) -> requireNonNull(links.get(name)).before = members.get(old));
    }
    if (around.after != null) {
      Map<String, Member> members = byName(around.after);
      match(struct, names, List.copyOf(members.keySet()))
          .forEach((later, name) -> requireNonNull(links.get(name)).after = members.get(later));
    }
  }

  private Map<String, String> match(Column struct, List<String> older, List<String> newer) {
    return new Renames(rules, struct.path(), older, newer)
        .settle(struct == draft.root && sighting.isFromPostgres());
  }

  private boolean isKept(Column struct, Link link) {
    if (struct.kind() != TypeID.STRUCT) {
      return true;
    }
    String path = Selection.path(struct.path(), link.field.name());
    for (Member other : Arrays.asList(link.before, link.after)) {
      if (other != null) {
        selection.requireSameChoice(path, Selection.path(struct.path(), other.name()));
      }
    }
    return selection.keeps(path);
  }

  private static void takeRemembered(Column struct, Link link, Set<Column> taken) {
    for (Member member : Arrays.asList(link.own, link.after, link.before)) {
      Column column = member == null ? null : struct.byId(member.column());
      if (column != null && link.column == null && taken.add(column)) {
        link.column = column;
      }
    }
  }

  private void followRename(Link link) {
    if (link.column != null && link.before != null) {
      Evolution.followRename(draft, link.column, link.before.name(), link.field.name());
    }
  }

  /** Finds or adds the columns of the fields that no neighbouring era has. */
  private void takeByName(Column struct, List<Link> links, Set<Column> taken, Neighbours around) {
    List<Link> open = links.stream().filter(link -> link.column == null).toList();
    Map<String, Column> found =
        Evolution.match(
            rules, struct, open.stream().map(link -> link.field.name()).toList(), taken);
    for (Link link : open) {
      String name = link.field.name();
      Column column = found.get(name);
      if (column != null && isAddedAgain(column, link, around)) {
        // Its stored values are the dropped column's, which the source no longer has.
        column.aliases.remove(name);
        if (column.name.equalsIgnoreCase(name)) {
          draft.setAside(column);
        }
        column = null;
      } else if (column != null && around.all.isEmpty() && !column.name.equalsIgnoreCase(name)) {
        draft.rename(column, name);
      }
      link.column = column != null ? column : struct.add(TableDraft.freeName(struct, name));
      taken.add(link.column);
    }
  }

  private boolean isAddedAgain(Column column, Link link, Neighbours around) {
    return around.before != null
        && around.after == null
        && link.before == null
        && !append
        && !draft.key.contains(column)
        && timeline.isOrdered(sighting.stamp())
        && isInAnyEra(column, around);
  }

  private static boolean isInAnyEra(Column column, Neighbours around) {
    return around.all.stream().flatMap(List::stream).anyMatch(m -> column.id.equals(m.column()));
  }

  /** An append table's older rows are older events, which did not have the column. */
  private void arrive(Column column, @Nullable Past past, Neighbours around) {
    if (!append && around.after == null && !isInAnyEra(column, around)) {
      column.fill = Defaults.decide(column.path(), past, rules.newColumnDefault());
      column.fillsStoredRows = column.fill != null;
    }
  }

  /** The table began with a later shape, so only rows that are yet to be read need its defaults. */
  private void fillFromLaterEra(Column struct, List<Member> later, Set<Column> taken) {
    for (Member member : later) {
      Column column = struct.byId(member.column());
      if (column != null && !append && !taken.contains(column)) {
        column.fill = Defaults.decide(column.path(), member.past(), rules.newColumnDefault());
      }
    }
  }

  private void allowNull(Column column) {
    Evolution.allowNull(draft, column);
  }

  private Member member(Link link, Set<String> siblings, Neighbours around) {
    SourceType type = link.field.type();
    Column column = link.column;
    if (column == null) {
      return unstored(link.field, null, null);
    }
    TypeFitting.fit(column, type, selection.declared(column, siblings), link.before, link.after);
    if (link.field.optional()) {
      allowNull(column);
    }
    if (!type.isNested() || column.isText() || column.kind() == TypeID.VARIANT) {
      return unstored(link.field, column.id, link.past);
    }
    List<List<Member>> all =
        around.all.stream()
            .flatMap(List::stream)
            .filter(member -> column.id.equals(member.column()))
            .map(Member::fields)
            .toList();
    Neighbours inner =
        new Neighbours(fieldsOf(link.before), fieldsOf(link.own), fieldsOf(link.after), all);
    List<Member> fields = fit(column, type, inner);
    if (column.children.isEmpty()) {
      column.become(Types.StringType.get());
    }
    return new Member(link.field.name(), column.id, Timeline.typeName(type), link.past, fields);
  }

  /** A member whose own fields have no columns. */
  private static Member unstored(SourceField field, @Nullable String column, @Nullable Past past) {
    List<Member> fields =
        field.type().fields().stream().map(inner -> unstored(inner, null, null)).toList();
    return new Member(field.name(), column, Timeline.typeName(field.type()), past, fields);
  }

  private static @Nullable Past pastOf(@Nullable Member member) {
    return member == null ? null : member.past();
  }

  private static @Nullable List<Member> fieldsOf(@Nullable Member member) {
    return member == null || member.fields().isEmpty() ? null : member.fields();
  }

  private static Map<String, Member> byName(List<Member> members) {
    Map<String, Member> byName = new LinkedHashMap<>();
    members.forEach(member -> byName.put(member.name(), member));
    return byName;
  }

  /** The members with their columns' names in place of their ids. */
  static List<Member> named(List<Member> members, @Nullable Column struct) {
    List<Member> named = new ArrayList<>();
    for (Member member : members) {
      Column column = struct == null ? null : struct.byId(member.column());
      String name = column == null ? null : column.name;
      named.add(
          new Member(
              member.name(), name, member.type(), member.past(), named(member.fields(), column)));
    }
    return named;
  }
}
