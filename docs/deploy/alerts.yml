groups:
  - name: fieldmark
    rules:
      - alert: FieldmarkIsDown
        expr: up{job="fieldmark"} == 0 or time() - fieldmark_heartbeat_timestamp_seconds > 120
        for: 5m
        annotations:
          summary: The web pages cannot be scraped, or no crawler process is alive.
      - alert: FieldmarkIsBehind
        expr: fieldmark_queue_delay_seconds > 600
        for: 15m
        annotations:
          summary: A crawler has been due for over ten minutes. Look at the disk and the workers.
      - alert: FieldmarkRunsFail
        expr: sum(rate(fieldmark_runs_total{status="failed"}[1h])) / sum(rate(fieldmark_runs_total[1h])) > 0.25
        for: 30m
        annotations:
          summary: Over a quarter of runs fail. fieldmark_errors_total says why.
