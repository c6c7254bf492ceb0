# Example alerts for Prometheus' rule_files. They expect the scrape job to be named icefold.
groups:
  - name: icefold
    rules:
      - alert: IcefoldDown
        expr: absent(up{job="icefold"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No icefold instance answers, so no table is being written.

      - alert: IcefoldNotReady
        expr: icefold_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not ready. Its /health/ready says why."

      - alert: IcefoldTableStopped
        expr: max by (table) (icefold_table_state{state="stopped"}) == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} has stopped. The status page gives the cause and the remedy."

      - alert: IcefoldTableStalled
        expr: max by (table) (icefold_table_stalled) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} has records waiting and does not commit. Check the catalog and the storage."

      - alert: IcefoldLagHigh
        expr: max by (table) (icefold_lag_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is {{ $value | humanizeDuration }} behind its topic."

      - alert: IcefoldCompactionBehind
        expr: max by (table) (rate(icefold_held_back_seconds_total[15m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} waits for compaction more than half of the time."

      - alert: IcefoldDeadLetters
        expr: sum by (table) (increase(icefold_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} is sending records to its dead-letter topic."

      - alert: IcefoldTableInexact
        expr: max by (table) (icefold_table_inexact) == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.table }} has skipped records. Run icefold verify --source, or resync."
