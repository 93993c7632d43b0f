# promtool test rules deploy/prometheus/rules.test.yml
# Series have a sample a minute. Beside each series that should fire is one that should not.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: every worker goes
    interval: 1m
    input_series:
      - {series: 'newsloom_worker_info{job="newsloom", instance="a"}', values: 1x9 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: NewsloomAbsent}
      - eval_time: 15m
        alertname: NewsloomAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker is being scraped.}

  - name: a role or a shard is left without a worker
    interval: 1m
    input_series:
      - {series: 'newsloom_shards{job="newsloom", instance="a"}', values: 2x10}
      - {series: 'newsloom_ready{job="newsloom", instance="a", role="extract"}', values: 1x10}
      - {series: 'newsloom_ready{job="newsloom", instance="b", role="extract"}', values: 0x10}
      - {series: 'newsloom_state_bytes{job="newsloom", instance="a", shard="0"}', values: 9x10}
      - {series: 'newsloom_state_bytes{job="newsloom", instance="b", shard="1"}', values: 0x10}
      # Two workers report one shard, and nobody the other.
      - {series: 'newsloom_shards{job="newsloom-half", instance="c"}', values: 2x10}
      - {series: 'newsloom_state_bytes{job="newsloom-half", instance="c", shard="0"}', values: 9x10}
      - {series: 'newsloom_state_bytes{job="newsloom-half", instance="d", shard="0"}', values: 9x10}
      - {series: 'newsloom_shards{job="newsloom-none", instance="e"}', values: 2x10}
      - {series: 'newsloom_ready{job="newsloom-none", instance="e", role="extract"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 9m, alertname: NewsloomShardUnowned}
      - eval_time: 10m
        alertname: NewsloomShardUnowned
        exp_alerts:
          - exp_labels: {severity: critical, job: newsloom-half}
            exp_annotations: {summary: "Shards that no worker has loaded: 1."}
          - exp_labels: {severity: critical, job: newsloom-none}
            exp_annotations: {summary: "Shards that no worker has loaded: 2."}
      - eval_time: 5m
        alertname: NewsloomNoExtractor
        exp_alerts:
          - exp_labels: {severity: critical, job: newsloom-half}
            exp_annotations: {summary: "No extractor is ready, so nothing reads the input."}

  - name: one worker is unwell
    interval: 1m
    input_series:
      - {series: 'up{job="newsloom", instance="a"}', values: 0x20}
      - {series: 'up{job="newsloom", instance="b"}', values: 0 0 1x18}
      - {series: 'up{job="another", instance="c"}', values: 0x20}
      - {series: 'process_start_time_seconds{job="newsloom", instance="a"}', values: 1 1 2 2 3 3 4x14}
      - {series: 'process_start_time_seconds{job="newsloom", instance="b"}', values: 1 1 2x18}
      - {series: 'newsloom_healthy{job="newsloom", instance="a", role="cluster"}', values: 0x20}
      - {series: 'newsloom_healthy{job="newsloom", instance="b", role="cluster"}', values: 1x20}
      - {series: 'newsloom_ready{job="newsloom", instance="a", role="cluster"}', values: 0x20}
      - {series: 'newsloom_ready{job="newsloom", instance="b", role="cluster"}', values: 0x9 1x10}
      - series: 'newsloom_lag_measurement_timestamp_seconds{job="newsloom", instance="a", role="extract"}'
        values: 0x20
      - series: 'newsloom_lag_measurement_timestamp_seconds{job="newsloom", instance="b", role="extract"}'
        values: 0+60x20
      - {series: 'newsloom_topic_rebuild_timestamp_seconds{job="newsloom", shard="0"}', values: 0x25}
      - {series: 'newsloom_topic_rebuild_timestamp_seconds{job="newsloom", shard="1"}', values: 0+60x25}
    alert_rule_test:
      - eval_time: 6m
        alertname: NewsloomWorkerDown
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, instance: a}
            exp_annotations: {summary: a does not answer scrapes.}
      - eval_time: 6m
        alertname: NewsloomWorkerRestarting
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, instance: a}
            exp_annotations: {summary: a restarted 3 times in half an hour.}
      - eval_time: 6m
        alertname: NewsloomAgentStuck
        exp_alerts:
          - exp_labels: {severity: critical, job: newsloom, instance: a, role: cluster}
            exp_annotations: {summary: The cluster agent on a makes no progress.}
      - eval_time: 6m
        alertname: NewsloomKafkaUnreachable
        exp_alerts:
          - exp_labels: {severity: critical, job: newsloom, instance: a, role: extract}
            exp_annotations: {summary: Kafka does not answer a about the extract agent's partitions.}
      - {eval_time: 9m, alertname: NewsloomAgentNotReady}
      - eval_time: 15m
        alertname: NewsloomAgentNotReady
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, instance: a, role: cluster}
            exp_annotations: {summary: The cluster agent on a is still joining or loading.}
      - eval_time: 22m
        alertname: NewsloomTopicsStale
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, shard: "0"}
            exp_annotations: {summary: Shard 0 has not rebuilt its topics for a quarter of an hour.}

  - name: a rolling restart is not a group that never settles
    interval: 1m
    input_series:
      - {series: 'newsloom_rebalances_total{job="newsloom", role="cluster"}', values: 0+1x45}
      - {series: 'newsloom_rebalances_total{job="newsloom", role="extract"}', values: 0+4x5 20x40}
    alert_rule_test:
      - {eval_time: 15m, alertname: NewsloomRebalancing}
      - eval_time: 45m
        alertname: NewsloomRebalancing
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, role: cluster}
            exp_annotations: {summary: The cluster group keeps rebalancing.}

  - name: lag that is small or shrinking is left alone
    interval: 1m
    input_series:
      - {series: 'newsloom_consumer_lag_records{job="newsloom", role="cluster", partition="0"}', values: 150x20}
      - {series: 'newsloom_consumer_lag_records{job="newsloom", role="cluster", partition="1"}', values: 90+9x20}
      - {series: 'newsloom_consumer_lag_records{job="newsloom", role="extract"}', values: 900000-9000x20}
      - {series: 'newsloom_consumer_lag_records{job="newsloom-2", role="extract"}', values: 500+9x20}
      - {series: 'newsloom_consumer_lag_records{job="newsloom-3", role="extract"}', values: 20000+9x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: NewsloomLagGrowing
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, role: cluster}
            exp_annotations: {summary: The cluster agents are behind and not catching up.}
          - exp_labels: {severity: warning, job: newsloom-3, role: extract}
            exp_annotations: {summary: The extract agents are behind and not catching up.}

  - name: latency
    interval: 1m
    input_series:
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom", le="60.0"}', values: 0+90x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom", le="300.0"}', values: 0+100x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom", le="+Inf"}', values: 0+100x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom-quick", le="60.0"}', values: 0+100x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom-quick", le="+Inf"}', values: 0+100x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom-idle", le="60.0"}', values: 0x20}
      - {series: 'newsloom_latency_seconds_bucket{job="newsloom-idle", le="+Inf"}', values: 0x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: NewsloomLatencyHigh
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom}
            exp_annotations: {summary: Articles take over a minute to come out as messages.}

  - name: a bad feed, a good one and a silent one
    interval: 1m
    input_series:
      - {series: 'newsloom_input_records_total{job="newsloom"}', values: 0+1000x95}
      - {series: 'newsloom_articles_total{job="newsloom", outcome="new"}', values: 0+1000x95}
      - {series: 'newsloom_dead_letters_total{job="newsloom", cause="syntax"}', values: 0+19x95}
      - {series: 'newsloom_dead_letters_total{job="newsloom", cause="too-many-streams"}', values: 0+1x95}
      - {series: 'newsloom_late_articles_total{job="newsloom"}', values: 0+100x95}
      - {series: 'newsloom_undated_articles_total{job="newsloom"}', values: 0+600x95}
      - {series: 'newsloom_input_records_total{job="newsloom-good"}', values: 0+1000x95}
      - {series: 'newsloom_articles_total{job="newsloom-good", outcome="new"}', values: 0+1000x95}
      - {series: 'newsloom_dead_letters_total{job="newsloom-good", cause="syntax"}', values: 0+5x95}
      - {series: 'newsloom_dead_letters_total{job="newsloom-good", cause="too-many-streams"}', values: 0x95}
      - {series: 'newsloom_late_articles_total{job="newsloom-good"}', values: 0+10x95}
      - {series: 'newsloom_undated_articles_total{job="newsloom-good"}', values: 0+10x95}
      - {series: 'newsloom_input_records_total{job="newsloom-silent"}', values: 7x95}
      - {series: 'newsloom_dead_letters_total{job="newsloom-silent", cause="syntax"}', values: 7x95}
    alert_rule_test:
      - eval_time: 1m
        alertname: NewsloomArticlesRefused
        exp_alerts:
          - exp_labels: {severity: critical, job: newsloom, cause: too-many-streams}
            exp_annotations: {summary: "Good articles are being turned away: too-many-streams."}
      - eval_time: 40m
        alertname: NewsloomDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom}
            exp_annotations: {summary: 2% of records go to the dead-letter topic.}
      - eval_time: 40m
        alertname: NewsloomLateArticles
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom}
            exp_annotations: {summary: 10% of articles come after their neighbours have closed.}
      - eval_time: 40m
        alertname: NewsloomUndatedArticles
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom}
            exp_annotations: {summary: 60% of articles have no usable date.}
      - {eval_time: 60m, alertname: NewsloomNoInput}
      - eval_time: 95m
        alertname: NewsloomNoInput
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom-silent}
            exp_annotations: {summary: No record has come in for two hours.}

  - name: shares mean nothing on a shard that is nearly empty
    interval: 1m
    input_series:
      - {series: 'newsloom_largest_event_ratio{job="newsloom", shard="0"}', values: 0.4x60}
      - {series: 'newsloom_held_articles{job="newsloom", shard="0"}', values: 4000x60}
      - {series: 'newsloom_single_article_events_ratio{job="newsloom", shard="0"}', values: 0.7x60}
      - {series: 'newsloom_open_events{job="newsloom", shard="0"}', values: 1500x60}
      - {series: 'newsloom_largest_event_ratio{job="newsloom", shard="1"}', values: 0.01x60}
      - {series: 'newsloom_held_articles{job="newsloom", shard="1"}', values: 4000x60}
      - {series: 'newsloom_single_article_events_ratio{job="newsloom", shard="1"}', values: 0.99x60}
      - {series: 'newsloom_open_events{job="newsloom", shard="1"}', values: 3900x60}
      - {series: 'newsloom_largest_event_ratio{job="newsloom", shard="2"}', values: 1x60}
      - {series: 'newsloom_held_articles{job="newsloom", shard="2"}', values: 1x60}
      - {series: 'newsloom_single_article_events_ratio{job="newsloom", shard="2"}', values: 1x60}
      - {series: 'newsloom_open_events{job="newsloom", shard="2"}', values: 1x60}
    alert_rule_test:
      - eval_time: 60m
        alertname: NewsloomGiantEvent
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, shard: "0"}
            exp_annotations: {summary: One event has 40% of shard 0's articles.}
      - eval_time: 60m
        alertname: NewsloomNothingClusters
        exp_alerts:
          - exp_labels: {severity: warning, job: newsloom, shard: "1"}
            exp_annotations: {summary: 99% of shard 1's events have one article.}
