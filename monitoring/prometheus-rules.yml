# Alert rules for the metrics of freshness-kit. Route on the `owner` label.
# If other target labels tell your deployments apart, such as `env`, add them to each `by (...)`.
groups:
  - name: freshness-kit
    rules:
      # 1 if any instance has the source in this status, under its own SLA or a dashboard's.
      # A source that is paused, awaits its first load or lacks only upstream history has the status "calm", which no alert matches.
      - record: source:freshness_status:max
        expr: |
          max by (job, namespace, source, owner, status) (
            freshness_status
              * ignoring (status, owner, has_sla) group_left (owner) freshness_source_info{has_sla="true"}
            or
            freshness_dashboard_status
              * ignoring (status, dashboard, owner, has_sla) group_left (owner) freshness_source_info
          )
          unless on (job, namespace, source) freshness_muted

      - record: job:freshness_sources:count
        expr: count by (job, namespace) (freshness_source_info)

      # Fires at once, and ends after 5 minutes without lateness, so a hovering source is one alert.
      - alert: DataLate
        expr: |
          max without (status) (max_over_time(source:freshness_status:max{status="warning"}[5m])) == 1
          unless
          max without (status) (max_over_time(source:freshness_status:max{status="stale"}[5m])) == 1
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.source }} is late"
          description: &evidence >-
            {{ $this := printf "job=%q,namespace=%q,source=%q" $labels.job $labels.namespace $labels.source -}}
            {{ range printf "min((freshness_due_timestamp_seconds{%[1]s} and freshness_warn_timestamp_seconds{%[1]s} < time()) or (freshness_dashboard_due_timestamp_seconds{%[1]s} and freshness_dashboard_warn_timestamp_seconds{%[1]s} < time()))" $this | query -}}
            The load due at {{ (toTime .Value).Format "15:04 UTC on 2 Jan 2006" }} has not arrived. {{ end -}}
            {{ if printf "freshness_run_failed{%s}" $this | query -}}
            The last sync failed. {{ end -}}
            {{ if printf "freshness_sync_timestamp_seconds{%[1]s} > freshness_judged_timestamp_seconds{%[1]s}" $this | query -}}
            Syncs ran, but nothing has arrived. {{ end -}}
            {{ range printf "min(freshness_age_seconds{%[1]s} + freshness_judged_timestamp_seconds{%[1]s} - freshness_newest_record_timestamp_seconds{%[1]s} or freshness_age_seconds{%[1]s})" $this | query -}}
            Its newest record is {{ humanizeDuration .Value }} old.{{ end -}}
            {{ range printf "min(time() - freshness_sync_timestamp_seconds{%s})" $this | query }}
            Its last good sync was {{ humanizeDuration .Value }} ago.{{ end -}}
            {{ range printf "max(sum without (status) (freshness_tenants{%s,status=~\"warning|stale\"})) > 0" $this | query -}}
            Tenants past its limit: {{ .Value }}.{{ end -}}
            {{ range printf "max by (sync) (freshness_sync_info{%s})" $this | query }}
            It is synced by {{ .Labels.sync }}.{{ end -}}
            {{ range printf "max by (dashboard) (freshness_dashboard_status{%s,status=~\"warning|stale\"}) == 1" $this | query | sortByLabel "dashboard" }}
            It is past the limit of the dashboard {{ .Labels.dashboard }}.{{ end }}

      - alert: DataStale
        expr: |
          max without (status) (max_over_time(source:freshness_status:max{status="stale"}[5m])) == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.source }} is stale"
          description: *evidence

      - alert: DataFreshnessUnknown
        expr: max without (status) (source:freshness_status:max{status="unknown"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The freshness of {{ $labels.source }} is unknown"
          description: >-
            It has had no current reading for 5 minutes
            {{- range printf "max by (reason) (freshness_problem{job=%q,namespace=%q,source=%q,reason!~\"first-load|paused\"})" $labels.job $labels.namespace $labels.source | query }}
            ({{ .Labels.reason }}){{ end }}.

      - alert: FreshnessDeliveryFailing
        expr: max by (job, namespace, notifier) (freshness_delivery_failing) == 1
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "Freshness alerts do not reach {{ $labels.notifier }}"
          description: Its owner may not hear of late data. The monitor's log has the cause.

      # A job that reported within the last day and has stopped, or no job at all.
      - alert: FreshnessExporterGone
        expr: |
          (max_over_time(job:freshness_sources:count[1d]) unless job:freshness_sources:count)
          or absent_over_time(job:freshness_sources:count[1d])
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: "No freshness metrics are arriving{{ with $labels.job }} from {{ . }}{{ end }}"
          description: Late data raises no alert until they are back.
