package io.icefold.app.verify;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class SecondLookTest {
  private static final Layout LAYOUT =
      new Layout(List.of(number(1, "id"), number(2, "amount")), 1, List.of(), true);

  private final Map<Long, Long> source = new HashMap<>();
  private final Map<Long, Long> table = new HashMap<>();
  private final Findings findings = new Findings(10);

  @Test
  void lagIsNotDamage() throws InterruptedException {
    source.putAll(Map.of(1L, 10L, 2L, 20L));
    table.putAll(Map.of(1L, 9L, 3L, 30L));

    look(
        () -> {
          table.clear();
          table.putAll(source);
          // The source moves on, so that the table never equals its present state.
          source.merge(1L, 1L, Long::sum);
          return new CatchUp.Outcome(true, null);
        });

    assertThat(findings.isExact()).isTrue();
  }

  @Test
  void damageIsNamed() throws InterruptedException {
    source.putAll(Map.of(1L, 10L, 2L, 20L));
    table.putAll(Map.of(1L, 9L, 3L, 30L));

    look(() -> new CatchUp.Outcome(false, null));

    assertThat(findings.lines())
        .startsWith("differs: id=1 in amount", "missing: id=2", "extra: id=3");
  }

  @Test
  void aSlowConnectorGetsMoreRounds() throws InterruptedException {
    source.put(1L, 10L);
    AtomicInteger rounds = new AtomicInteger();

    look(
        () -> {
          if (rounds.incrementAndGet() == SecondLook.MAX_ROUNDS) {
            table.putAll(source);
          }
          return new CatchUp.Outcome(true, null);
        });

    assertThat(findings.isClean()).isTrue();
  }

  @Test
  void aRowThatNeverRestsProvesNothing() throws InterruptedException {
    source.put(1L, 0L);

    SecondLook look =
        look(
            () -> {
              table.put(1L, source.merge(1L, 2L, Long::sum) - 1);
              return new CatchUp.Outcome(true, null);
            });

    assertThat(findings.isClean()).isTrue();
    assertThat(look.changing()).isOne();
  }

  @Test
  void aTableThatStaysBehindIsSaidToBe() throws InterruptedException {
    source.put(1L, 10L);

    look(() -> new CatchUp.Outcome(true, "nothing commits"));

    assertThat(findings.lines())
        .contains("missing: id=1", "The differences may be lag: nothing commits");
  }

  private SecondLook look(CatchUp catchUp) throws InterruptedException {
    SecondLook look = new SecondLook(LAYOUT, side(source), side(table), catchUp, findings);
    look.examine(Stream.of(1L, 2L, 3L).map(id -> RowKeys.of(LAYOUT, new Object[] {id})).toList());
    return look;
  }

  private static SecondLook.Side side(Map<Long, Long> rows) {
    return (keys, consumer) ->
        rows.forEach((id, amount) -> consumer.accept(new Object[] {id, amount}));
  }

  private static Column number(int id, String name) {
    return Column.alone(NestedField.required(id, name, Types.LongType.get()));
  }
}
