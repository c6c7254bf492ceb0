package io.icefold.e2e.ingest;

import io.icefold.commit.Progress;
import io.icefold.e2e.Icefold;
import io.icefold.e2e.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A deployment in a folder of its own. */
abstract class NotesTest {
  final Random random = new Random(1);
  Icefold icefold;
  Path folder;

  @BeforeEach
  void deploy(@TempDir Path temporary) {
    folder = temporary;
    icefold = new Icefold(folder);
  }

  @AfterEach
  void tearDown() throws IOException {
    icefold.close();
  }

  /** A topic with a table that is configured with these settings. */
  Notes notes(int partitions, String settings) {
    Notes notes = new Notes(partitions);
    notes.configure(icefold, settings);
    return notes;
  }

  /** Runs until the table stops, and returns what the run said. */
  String stopMessage() {
    Result result = icefold.run("run", "--until-caught-up").expect(1);
    return result.err();
  }

  Table table() {
    return icefold.table(Notes.TABLE);
  }

  Progress progress() {
    return Progress.of(table()).orElseThrow();
  }
}
