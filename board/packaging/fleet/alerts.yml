# SPDX-License-Identifier: MIT
# Prometheus rules for auxtap's collectors. docs/fleet.md says what to do about each.

groups:
  - name: auxtap-agents
    rules:
      # When any collector last heard an agent that had more to send, and one that had finished.
      # A collector forgets both when it restarts, so each rule feeds on itself, for a week.
      - record: agent:auxtap_heard_running:max
        expr: |
          max by (agent) (
            (auxtap_agent_last_contact_timestamp_seconds and auxtap_agent_expected == 1)
            or max_over_time(agent:auxtap_heard_running:max[1h])
          ) > time() - 7 * 86400
      - record: agent:auxtap_heard_finished:max
        expr: |
          max by (agent) (
            (auxtap_agent_last_contact_timestamp_seconds and auxtap_agent_expected == 0)
            or max_over_time(agent:auxtap_heard_finished:max[1h])
          ) > time() - 7 * 86400

      # With no collector up, that is the news, and not a thousand silent agents.
      - alert: AuxtapAgentSilent
        expr: |
          time() - (
            agent:auxtap_heard_running:max
            unless agent:auxtap_heard_finished:max >= agent:auxtap_heard_running:max
          ) > 120
          and on () up{job="auxtap"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "No collector hears {{ $labels.agent }}, which was armed or recording"

      # By its time, since a counter that is born at 1 shows no increase.
      - alert: AuxtapFlightWindow
        expr: |
          max by (agent) (max_over_time(auxtap_agent_last_window_timestamp_seconds[15m]) > 0)
          > time() - 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "The flight recorder of {{ $labels.agent }} has sent a window"

      # The second half is for a counter that is born above 0.
      - alert: AuxtapLoss
        expr: |
          sum by (agent) (
            increase(auxtap_agent_gaps_total[15m]) > 0
            or (auxtap_agent_gaps_total > 0
                unless last_over_time(auxtap_agent_gaps_total[15m] offset 15m))
          )
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.agent }} has lost trace data"

  - name: auxtap-collectors
    rules:
      - alert: AuxtapCollectorDown
        expr: up{job="auxtap"} == 0 or absent(up{job="auxtap"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Collector {{ $labels.instance }} does not answer"

      - alert: AuxtapStoreUnwritable
        expr: auxtap_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Collector {{ $labels.instance }} cannot write to its store"

      - alert: AuxtapDiskFilling
        expr: |
          auxtap_disk_free_bytes / auxtap_disk_size_bytes < 0.05
          or (auxtap_disk_free_bytes / auxtap_disk_size_bytes < 0.4
              and predict_linear(auxtap_disk_free_bytes[1h], 4 * 3600) < 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} is nearly full, or will be in four hours"

      - alert: AuxtapCollectorNearlyFull
        expr: auxtap_connections / auxtap_connections_limit > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.instance }} is near its limit of connections"

      # Nothing goes out, or something keeps failing while the rest does.
      - alert: AuxtapShippingStuck
        expr: |
          auxtap_shipping_backlog_files > 0
          and (increase(auxtap_shipped_files_total[15m]) == 0
               or increase(auxtap_shipping_failures_total[15m]) > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Sealed files wait on {{ $labels.instance }}"

      # The causes left out come with ordinary restarts and reconnections.
      - alert: AuxtapRefusals
        expr: |
          increase(auxtap_refusals_total{cause!~"replaced|stopping|hole_filled|silence"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.instance }} keeps refusing agents: {{ $labels.cause }}"

      - alert: AuxtapSlowSyncs
        expr: histogram_quantile(0.99, rate(auxtap_sync_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Syncs on {{ $labels.instance }} take more than a second"
