# All the workers of one deployment share a job, whose name starts with "newsloom".
# docs/operating.md says what to do about each alert.
groups:
  - name: newsloom
    rules:
      - record: job:newsloom_ready_extractors:sum
        expr: sum by (job) (newsloom_ready{role="extract"}) or 0 * max by (job) (newsloom_shards)
      - record: job:newsloom_unowned_shards:count
        expr: >-
          max by (job) (newsloom_shards)
          - (count by (job) (max by (job, shard) (newsloom_state_bytes)) or 0 * max by (job) (newsloom_shards))
      - record: job_role:newsloom_consumer_lag_records:sum
        expr: sum by (job, role) (max by (job, role, topic, partition) (newsloom_consumer_lag_records))
      - record: job:newsloom_input_records:rate30m
        expr: sum by (job) (rate(newsloom_input_records_total[30m]))
      - record: job:newsloom_articles:rate30m
        expr: sum by (job) (rate(newsloom_articles_total[30m]))
      - record: job:newsloom_latency_seconds:p99_5m
        expr: histogram_quantile(0.99, sum by (job, le) (rate(newsloom_latency_seconds_bucket[5m])))

      - alert: NewsloomAbsent
        expr: absent(newsloom_worker_info)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is being scraped.
      - alert: NewsloomNoExtractor
        expr: job:newsloom_ready_extractors:sum == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No extractor is ready, so nothing reads the input.
      - alert: NewsloomShardUnowned
        expr: job:newsloom_unowned_shards:count > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Shards that no worker has loaded: {{ $value }}."
      - alert: NewsloomAgentStuck
        expr: newsloom_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.role }} agent on {{ $labels.instance }} makes no progress."
      - alert: NewsloomKafkaUnreachable
        expr: time() - newsloom_lag_measurement_timestamp_seconds > 120
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Kafka does not answer {{ $labels.instance }} about the {{ $labels.role }} agent's partitions."
      - alert: NewsloomArticlesRefused
        expr: sum by (job, cause) (increase(newsloom_dead_letters_total{cause=~"too-many-.*"}[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Good articles are being turned away: {{ $labels.cause }}."

      - alert: NewsloomWorkerDown
        expr: up{job=~"newsloom.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: NewsloomWorkerRestarting
        expr: changes(process_start_time_seconds{job=~"newsloom.*"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} restarted {{ $value }} times in half an hour."
      - alert: NewsloomAgentNotReady
        expr: newsloom_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} agent on {{ $labels.instance }} is still joining or loading."
      - alert: NewsloomRebalancing
        expr: max by (job, role) (increase(newsloom_rebalances_total[15m])) > 5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} group keeps rebalancing."
      - alert: NewsloomLagGrowing
        # A record of the features topic holds up to 300 articles.
        expr: >-
          (job_role:newsloom_consumer_lag_records:sum{role="extract"} > 10000
          or job_role:newsloom_consumer_lag_records:sum{role="cluster"} > 200)
          and deriv(job_role:newsloom_consumer_lag_records:sum[15m]) >= 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} agents are behind and not catching up."
      - alert: NewsloomLatencyHigh
        expr: job:newsloom_latency_seconds:p99_5m > 60
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Articles take over a minute to come out as messages.
      - alert: NewsloomTopicsStale
        expr: time() - newsloom_topic_rebuild_timestamp_seconds > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} has not rebuilt its topics for a quarter of an hour."
      - alert: NewsloomNoInput
        expr: job:newsloom_input_records:rate30m == 0
        for: 90m
        labels: {severity: warning}
        annotations:
          summary: No record has come in for two hours.
      - alert: NewsloomDeadLetters
        expr: sum by (job) (rate(newsloom_dead_letters_total[30m])) / job:newsloom_input_records:rate30m > 0.01
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of records go to the dead-letter topic."
      - alert: NewsloomLateArticles
        expr: sum by (job) (rate(newsloom_late_articles_total[30m])) / job:newsloom_articles:rate30m > 0.05
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of articles come after their neighbours have closed."
      - alert: NewsloomUndatedArticles
        expr: sum by (job) (rate(newsloom_undated_articles_total[30m])) / job:newsloom_articles:rate30m > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of articles have no usable date."
      - alert: NewsloomGiantEvent
        expr: newsloom_largest_event_ratio > 0.25 and newsloom_held_articles > 1000
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "One event has {{ $value | humanizePercentage }} of shard {{ $labels.shard }}'s articles."
      - alert: NewsloomNothingClusters
        expr: newsloom_single_article_events_ratio > 0.95 and newsloom_open_events > 1000
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of shard {{ $labels.shard }}'s events have one article."
