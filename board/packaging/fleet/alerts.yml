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

      # When several machines last used one certificate. A collector knows of its own. Those at
      # different collectors have each been heard for two minutes, and all in the last one.
      - record: agent:auxtap_heard_shared:max
        expr: |
          max by (agent) (
            timestamp(auxtap_agent_machines) and auxtap_agent_machines > 1
            or max by (agent) (timestamp(auxtap_agent_machines))
              and count by (agent) (count by (agent, machine, boot) (
                auxtap_machine_last_contact_timestamp_seconds > time() - 60
                and auxtap_machine_last_contact_timestamp_seconds
                  > auxtap_machine_first_contact_timestamp_seconds + 120
                and auxtap_machine_expected == 1
              )) > 1
            or max_over_time(agent:auxtap_heard_shared:max[1h])
          ) > time() - 7 * 86400

      # Under such a name a live machine would hide a dead one, so each boot of each is followed
      # too. topk() keeps the host name, the address and the collector that it had last.
      - record: machine:auxtap_heard_running:max
        expr: |
          topk by (agent, machine, boot) (1,
            (auxtap_machine_last_contact_timestamp_seconds and auxtap_machine_expected == 1
             and on (agent) agent:auxtap_heard_shared:max)
            or max_over_time(machine:auxtap_heard_running:max[1h])
          ) > time() - 7 * 86400
      - record: machine:auxtap_heard_finished:max
        expr: |
          max by (agent, machine, boot) (
            (auxtap_machine_last_contact_timestamp_seconds and auxtap_machine_expected == 0
             and on (agent) agent:auxtap_heard_shared:max)
            or max_over_time(machine:auxtap_heard_finished:max[1h])
          ) > time() - 7 * 86400
      - record: machine:auxtap_heard_first:min
        expr: |
          min by (agent, machine, boot) (
            auxtap_machine_first_contact_timestamp_seconds
            or min_over_time(machine:auxtap_heard_first:min[1h])
          ) and on (agent, machine, boot)
            (machine:auxtap_heard_running:max or machine:auxtap_heard_finished:max)

      # A boot that came after a machine fell silent, and has its id, is taken for its return.
      # With no collector up, that is the news, and not a thousand silent agents.
      - alert: AuxtapAgentSilent
        expr: |
          time() - (
            machine:auxtap_heard_running:max
            unless on (agent, machine, boot) machine:auxtap_heard_running:max
              <= on (agent, machine, boot) machine:auxtap_heard_finished:max
            unless on (agent, machine, boot) machine:auxtap_heard_running:max
              < on (agent, machine) group_left max by (agent, machine) (machine:auxtap_heard_first:min)
            or (
              agent:auxtap_heard_running:max
              unless agent:auxtap_heard_finished:max >= agent:auxtap_heard_running:max
            )
          ) > 120
          and on () up{job="auxtap"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            No collector hears {{ $labels.agent }}{{ if $labels.machine }} on {{ $labels.host }}
            at {{ $labels.address }} (machine {{ $labels.machine }}){{ end }},
            which was armed or recording

      - alert: AuxtapCertificateShared
        expr: agent:auxtap_heard_shared:max > time() - 15 * 60
        labels: {severity: warning}
        annotations:
          summary: "Several machines use the certificate of {{ $labels.agent }}"

      # A collector that the agent has left still has the certificate from before a renewal.
      - alert: AuxtapAgentCertificateExpiring
        expr: |
          min by (agent) (
            auxtap_agent_certificate_expiry_timestamp_seconds
            and auxtap_agent_last_contact_timestamp_seconds > time() - 7 * 86400
            and auxtap_agent_last_contact_timestamp_seconds > on (agent) group_left
              max by (agent) (auxtap_agent_last_contact_timestamp_seconds) - 60
          ) < time() + 30 * 86400
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.agent }} ends at {{ $value | humanizeTimestamp }}"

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

      # Either would stop every agent, and a new CA must reach each of them.
      - alert: AuxtapCollectorCertificateExpiring
        expr: auxtap_certificate_expiry_timestamp_seconds < time() + 30 * 86400
        labels: {severity: critical}
        annotations:
          summary: "The certificate of {{ $labels.instance }} ends at {{ $value | humanizeTimestamp }}"

      - alert: AuxtapCAExpiring
        expr: auxtap_ca_expiry_timestamp_seconds < time() + 90 * 86400
        labels: {severity: critical}
        annotations:
          summary: "A CA of {{ $labels.instance }} ends at {{ $value | humanizeTimestamp }}"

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
