package io.icefold.ingest.decode;

import io.icefold.ingest.decode.JsonObjects.Action;
import io.icefold.ingest.decode.JsonObjects.Member;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Scans JSON envelopes, flat rows or keys. */
final class JsonScanner implements Scanner {
  private static final int ABSENT = -1;
  private static final int MAX_LSN_DIGITS = 18;
  private static final Literal SEQUENCE_START = Literal.of("\"[\\\"");
  private static final Literal SEQUENCE_MIDDLE = Literal.of("\\\",\\\"");
  private static final Literal SEQUENCE_END = Literal.of("\\\"]\"");

  private final JsonCursor in = new JsonCursor();
  private final RowPlan plan;
  private final Form form;
  private final boolean wrapped;
  private final JsonObjects envelopes = new JsonObjects(in, (name, known) -> inEnvelope(name));
  private final JsonObjects sources = new JsonObjects(in, (name, known) -> inSource(name));
  private final JsonObjects transactions = new JsonObjects(in, (name, known) -> member(null));
  private final JsonObjects rows = new JsonObjects(in, this::inRow);
  private final Stencil stencil = new Stencil();
  private int before = ABSENT;
  private boolean hasAfter;

  /**
   * Makes a scanner.
   *
   * @param wrapped whether the prefix opens an object that holds a schema and a payload
   */
  JsonScanner(RowPlan plan, Form form, boolean wrapped) {
    this.plan = plan;
    this.form = form;
    this.wrapped = wrapped;
  }

  /** Where the payload of a well-formed record starts, if its schema comes first; else -1. */
  static int payloadStart(byte[] bytes, int from, int to) {
    JsonCursor cursor = new JsonCursor();
    cursor.open(bytes, from, to);
    int start = cursor.position;
    if (!cursor.take('{') || !cursor.name().equals("schema") || cursor.takeNull()) {
      return -1;
    }
    cursor.skipTree();
    cursor.expect(',');
    cursor.name();
    return from + cursor.position - start;
  }

  @Override
  public void read(byte[] bytes, int from, int to, OpenRow row) {
    in.open(bytes, from, to);
    if (form == Form.ENVELOPE) {
      readEnvelope(row);
      Form.requireWhole(row.facts.op, hasBefore(), hasAfter);
      return;
    }
    before = in.position;
    // A heartbeat has one field.
    if (readRow(row) < 2 && form == Form.FLAT) {
      throw new Declined();
    }
    requireEnd();
  }

  private void requireEnd() {
    if (wrapped) {
      in.expect('}');
    }
    in.skipSpace();
    if (in.position != in.end) {
      throw new Declined();
    }
  }

  private void readEnvelope(OpenRow row) {
    before = ABSENT;
    hasAfter = false;
    stencil.abandonDrawing();
    Member field = envelopes.first();
    for (int rowsRead = 1;
        field.action == Action.BEFORE || field.action == Action.AFTER;
        rowsRead++) {
      readPart(field.action, row);
      if (rowsRead == 2 && stencil.matches(in)) {
        readHoles(row);
        return;
      }
      field = envelopes.next(field);
    }
    readRest(field, row);
  }

  private void readHoles(OpenRow row) {
    int start = in.position;
    List<Stencil.Hole> holes = stencil.holes();
    for (int i = 0; i < holes.size(); i++) {
      in.position = start + holes.get(i).offset();
      readValue(holes.get(i).field(), row);
    }
  }

  private void readRest(Member first, OpenRow row) {
    for (Member field = first; field.action != Action.END; field = envelopes.next(field)) {
      if (field.action == Action.VALUE) {
        readFact(field, row);
      } else {
        readPart(field.action, row);
      }
    }
    requireEnd();
    if (stencil.isDrawing()) {
      stencil.finishDrawing();
    }
  }

  private void readPart(Action part, OpenRow row) {
    if (in.takeNull()) {
      return;
    }
    if (part == Action.AFTER) {
      hasAfter = true;
      readRow(row);
    } else if (part == Action.SOURCE) {
      readFacts(sources, row);
    } else if (part == Action.TRANSACTION) {
      readFacts(transactions, row);
    } else if (in.peek() == '{') {
      before = in.position;
      in.skipTree();
    } else {
      throw new Declined();
    }
  }

  private int readRow(OpenRow row) {
    plan.startRow();
    int count = 0;
    for (Member field = rows.first(); field.action != Action.END; field = rows.next(field)) {
      if (field.column >= 0 && !plan.claim(field.column)) {
        throw new Declined();
      }
      if (field.sink == null) {
        in.skip();
      } else {
        in.read(field.sink, row);
      }
      count++;
    }
    return count;
  }

  private void readFacts(JsonObjects objects, OpenRow row) {
    for (Member field = objects.first(); field.action != Action.END; field = objects.next(field)) {
      readFact(field, row);
    }
  }

  private void readFact(Member field, OpenRow row) {
    int start = in.position;
    readValue(field, row);
    if (stencil.isDrawing()) {
      stencil.draw(field, start, in.position);
    }
  }

  private void readValue(Member field, OpenRow row) {
    if (field.sink == null) {
      in.skip();
    } else if (field.action != Action.SEQUENCE || !readUsualSequence(row.facts)) {
      in.read(field.sink, row);
    }
  }

  /** Saves unescaping the quotes of every record's position. */
  private boolean readUsualSequence(Facts facts) {
    int start = in.position;
    long commitLsn = SEQUENCE_START.take(in) ? readLsn() : ABSENT;
    long lsn = commitLsn >= 0 && SEQUENCE_MIDDLE.take(in) ? readLsn() : ABSENT;
    if (lsn < 0 || !SEQUENCE_END.take(in)) {
      in.position = start;
      return false;
    }
    facts.commitLsn = commitLsn;
    facts.lsn = lsn;
    return true;
  }

  private long readLsn() {
    int start = in.position;
    long lsn = in.readDigits(start);
    return in.position == start || in.position - start > MAX_LSN_DIGITS ? ABSENT : lsn;
  }

  @Override
  public boolean hasBefore() {
    return before != ABSENT;
  }

  @Override
  public void readBefore(OpenRow row) {
    in.position = before;
    readRow(row);
  }

  private static Member inEnvelope(String name) {
    return switch (name) {
      case "before" -> new Member(Action.BEFORE);
      case "after" -> new Member(Action.AFTER);
      case "source" -> new Member(Action.SOURCE);
      case "transaction" -> new Member(Action.TRANSACTION);
      default -> member(Fact.inEnvelope(name));
    };
  }

  private static Member inSource(String name) {
    return member(Fact.inSource(name));
  }

  private static Member member(@Nullable Fact fact) {
    if (fact == null) {
      return new Member(Action.VALUE);
    }
    return new Member(
        fact == Fact.SEQUENCE ? Action.SEQUENCE : Action.VALUE, fact.sink, ValueSink.NO_COLUMN);
  }

  private Member inRow(String name, Set<String> known) {
    RowPlan.Field field = plan.field(name);
    Predicate<String> has = each -> each.equals(name) || known.contains(each);
    if (field == null || (form != Form.ENVELOPE && !wrapped && Event.mayBeMoreThanRow(has))) {
      throw new Declined();
    }
    return new Member(Action.VALUE, field.sink(), field.column());
  }
}
