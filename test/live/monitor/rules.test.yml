rule_files: [../../../monitoring/prometheus-rules.yml]
evaluation_interval: 1m
tests:
  - name: a source turns late, then stale, then recovers; two instances raise one alert
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",instance="1",source="orders",owner="data-eng",has_sla="true"}
        values: 1x40
      - series: freshness_source_info{job="app",instance="2",source="orders",owner="data-eng",has_sla="true"}
        values: 1x40
      - series: freshness_status{job="app",instance="1",source="orders",status="warning"}
        values: 0x9 1x9 0x20
      - series: freshness_status{job="app",instance="2",source="orders",status="warning"}
        values: 0x9 1x9 0x20
      - series: freshness_status{job="app",instance="1",source="orders",status="stale"}
        values: 0x19 1x9 0x10
      - series: freshness_age_seconds{job="app",instance="1",source="orders"}
        values: 3000+60x40
      - series: freshness_due_timestamp_seconds{job="app",instance="1",source="orders"}
        values: 300x40
      - series: freshness_warn_timestamp_seconds{job="app",instance="1",source="orders"}
        values: 570x40
    alert_rule_test:
      - { eval_time: 9m, alertname: DataLate }
      - eval_time: 10m
        alertname: DataLate
        exp_alerts:
          - exp_labels: { job: app, source: orders, owner: data-eng, severity: warning }
            exp_annotations:
              summary: orders is late
              description: The load due at 00:05 UTC on 1 Jan 1970 has not arrived. Its newest record is 1h 0m 0s old.
      - { eval_time: 20m, alertname: DataLate }
      - eval_time: 20m
        alertname: DataStale
        exp_alerts:
          - exp_labels: { job: app, source: orders, owner: data-eng, severity: critical }
            exp_annotations:
              summary: orders is stale
              description: The load due at 00:05 UTC on 1 Jan 1970 has not arrived. Its newest record is 1h 10m 0s old.
      - { eval_time: 36m, alertname: DataStale }
      - { eval_time: 36m, alertname: DataLate }
      - { eval_time: 36m, alertname: FreshnessExporterGone }

  - name: a dashboard's own limit fires, and stays firing while the source hovers
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",source="rates",owner="fx",has_sla="false"}
        values: 1x10
      - series: freshness_dashboard_status{job="app",source="rates",dashboard="ops",status="warning"}
        values: 0 1 0 0 1 0 0 1
      - series: freshness_age_seconds{job="app",source="rates"}
        values: 900x10
    alert_rule_test:
      - eval_time: 4m
        alertname: DataLate
        exp_alerts:
          - exp_labels: { job: app, source: rates, owner: fx, severity: warning }
            exp_annotations:
              summary: rates is late
              description: Its newest record is 15m 0s old. It is past the limit of the dashboard ops.
    promql_expr_test:
      - eval_time: 7m
        expr: count_over_time(ALERTS{alertname="DataLate"}[10m])
        exp_samples:
          - labels: '{alertname="DataLate",alertstate="firing",job="app",source="rates",owner="fx",severity="warning"}'
            value: 7

  - name: unknown fires after 5 minutes, and never for reference data
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",source="orders",has_sla="true"}
        values: 1x10
      - series: freshness_status{job="app",source="orders",status="unknown"}
        values: 1x10
      - series: freshness_problem{job="app",source="orders",reason="unreachable"}
        values: 1x10
      - series: freshness_source_info{job="app",source="countries",has_sla="false"}
        values: 1x10
      - series: freshness_status{job="app",source="countries",status="unknown"}
        values: 1x10
    alert_rule_test:
      - { eval_time: 4m, alertname: DataFreshnessUnknown }
      - eval_time: 5m
        alertname: DataFreshnessUnknown
        exp_alerts:
          - exp_labels: { job: app, source: orders, severity: warning }
            exp_annotations:
              summary: The freshness of orders is unknown
              description: It has had no current reading for 5 minutes (unreachable).

  - name: one job of two goes silent
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",source="orders",has_sla="true"}
        values: 1x20
      - series: freshness_source_info{job="bi",source="orders",has_sla="true"}
        values: 1x4 stale
    alert_rule_test:
      - { eval_time: 7m, alertname: FreshnessExporterGone }
      - eval_time: 8m
        alertname: FreshnessExporterGone
        exp_alerts:
          - exp_labels: { job: bi, severity: critical }
            exp_annotations:
              summary: No freshness metrics are arriving from bi
              description: Late data raises no alert until they are back.

  - name: nothing was ever scraped
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 3m
        alertname: FreshnessExporterGone
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No freshness metrics are arriving
              description: Late data raises no alert until they are back.

  - name: calm and muted sources raise no alarm, and a calm tenant hides no other
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",source="new",owner="bi",has_sla="true"}
        values: 1x10
      - series: freshness_status{job="app",source="new",status="calm"}
        values: 1x10
      - series: freshness_status{job="app",source="new",status="unknown"}
        values: 0x10
      - series: freshness_source_info{job="app",source="moving",owner="bi",has_sla="true"}
        values: 1x10
      - series: freshness_status{job="app",source="moving",status="stale"}
        values: 1x10
      - series: freshness_muted{job="app",source="moving"}
        values: 1x10
      - series: freshness_source_info{job="app",source="syncs",owner="bi",has_sla="true"}
        values: 1x10
      - series: freshness_status{job="app",source="syncs",status="unknown"}
        values: 1x10
      - series: freshness_problem{job="app",source="syncs",reason="paused"}
        values: 1x10
      - series: freshness_problem{job="app",source="syncs",reason="timeout"}
        values: 1x10
    alert_rule_test:
      - { eval_time: 8m, alertname: DataStale }
      - eval_time: 8m
        alertname: DataFreshnessUnknown
        exp_alerts:
          - exp_labels: { job: app, source: syncs, owner: bi, severity: warning }
            exp_annotations:
              summary: The freshness of syncs is unknown
              description: It has had no current reading for 5 minutes (timeout).

  - name: a notifier that fails for 10 minutes
    interval: 1m
    input_series:
      - series: freshness_delivery_failing{job="app",notifier="owners.bi.0"}
        values: 0 1x15
    alert_rule_test:
      - { eval_time: 10m, alertname: FreshnessDeliveryFailing }
      - eval_time: 11m
        alertname: FreshnessDeliveryFailing
        exp_alerts:
          - exp_labels: { job: app, notifier: owners.bi.0, severity: critical }
            exp_annotations:
              summary: Freshness alerts do not reach owners.bi.0
              description: Its owner may not hear of late data. The monitor's log has the cause.

  - name: lateness tells of the sync, and a failed run alone is no alert
    interval: 1m
    input_series:
      - series: freshness_source_info{job="app",source="refunds",owner="ops",has_sla="true"}
        values: 1x200
      - series: freshness_status{job="app",source="refunds",status="warning"}
        values: 0x179 1x20
      - series: freshness_sync_info{job="app",source="refunds",sync="runs"}
        values: 1x200
      - series: freshness_newest_record_timestamp_seconds{job="app",source="refunds"}
        values: 0x200
      - series: freshness_judged_timestamp_seconds{job="app",source="refunds"}
        values: 7200x200
      - series: freshness_age_seconds{job="app",source="refunds"}
        values: 0x119 0+60x80
      - series: freshness_sync_timestamp_seconds{job="app",source="refunds"}
        values: 7200x189 11160x10
      - series: freshness_run_failed{job="app",source="refunds"}
        values: 1x185 stale
    alert_rule_test:
      - { eval_time: 179m, alertname: DataLate }
      - eval_time: 180m
        alertname: DataLate
        exp_alerts:
          - exp_labels: { job: app, source: refunds, owner: ops, severity: warning }
            exp_annotations:
              summary: refunds is late
              description: The last sync failed. Its newest record is 3h 0m 0s old. Its last good sync was 1h 0m 0s ago. It is synced by runs.
      - eval_time: 190m
        alertname: DataLate
        exp_alerts:
          - exp_labels: { job: app, source: refunds, owner: ops, severity: warning }
            exp_annotations:
              summary: refunds is late
              description: Syncs ran, but nothing has arrived. Its newest record is 3h 10m 0s old. Its last good sync was 4m 0s ago. It is synced by runs.
