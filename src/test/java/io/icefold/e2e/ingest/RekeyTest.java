package io.icefold.e2e.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefold.e2e.Kafka;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class RekeyTest extends NotesTest {
  @Test
  void aKeyThatIsSpreadOverPartitionsEndsWithItsNewestChange() {
    Notes notes = notes(3, "rekey: true, key: [id]");
    scatter(notes.churn(random, 1000).truncate().churn(random, 1000));
    icefold.catchUp();
    notes.assertMirroredBy(icefold);

    scatter(notes.churn(random, 1000));
    icefold.catchUp();

    notes.assertMirroredBy(icefold);
    assertThat(icefold.run("status", "--json").expect(0).out()).contains("\"problem\" : null");
  }

  /** Sends the changes without their Kafka keys, to any partition. */
  private void scatter(Notes notes) {
    Kafka.publish(
        notes.take().stream()
            .map(
                record ->
                    new ProducerRecord<byte[], byte[]>(
                        notes.topic, random.nextInt(3), null, record.value()))
            .toList());
  }

  @Test
  void aChangeThatAPartialOneHasOvertakenStopsTheTable() {
    Notes notes = notes(2, "rekey: true");
    List<ProducerRecord<byte[], byte[]>> changes =
        notes.put(1, "first").put(1, "second").send("u", 1, Notes.PLACEHOLDER).take();
    BiConsumer<Integer, Integer> send =
        (change, partition) ->
            Kafka.publish(
                List.of(
                    new ProducerRecord<>(
                        notes.topic,
                        partition,
                        changes.get(change).key(),
                        changes.get(change).value())));
    send.accept(0, 0);
    send.accept(2, 0);
    icefold.catchUp();

    send.accept(1, 1);

    assertThat(stopMessage()).contains("overtaken", "REPLICA IDENTITY FULL");
  }
}
