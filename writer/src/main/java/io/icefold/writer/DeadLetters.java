package io.icefold.writer;

/** Where bad records go when they are not to stop their table. */
public interface DeadLetters {
  void send(LogRecord record, String cause);

  /** Returns once everything sent so far is stored. */
  void flush();
}
