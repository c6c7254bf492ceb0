package io.icefold.compaction;

/** How eagerly to rewrite. */
public enum Pace {
  /** Intake is behind: only what the read bound needs, since rows that wait may die anyway. */
  BACKLOG(0.30, 0.15, 16),
  /** Intake keeps up: there is time to keep reads fast. */
  LIVE(0.15, 0.04, 6),
  /** Whatever it costs, until every partition is one run without deletes. */
  FULL(0, 0, 2);

  /** The share of dead rows at which a partition is cleaned. */
  final double deadTrigger;

  /** The share that cleaning leaves at most. */
  final double deadGoal;

  /** The fewest small files that are worth merging. */
  final int tierFiles;

  Pace(double deadTrigger, double deadGoal, int tierFiles) {
    this.deadTrigger = deadTrigger;
    this.deadGoal = deadGoal;
    this.tierFiles = tierFiles;
  }
}
