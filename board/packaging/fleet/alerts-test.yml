# SPDX-License-Identifier: MIT
# promtool test rules alerts-test.yml. A value is a minute, and the clock starts at 0.

rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: silence, across collectors and their restarts
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x200}
      # "alive" is heard throughout. The others are last heard by a in minute 5.
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="alive"}', values: 0+60x200}
      - {series: 'auxtap_agent_expected{instance="a",agent="alive"}', values: 1x200}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="dead"}', values: 0+60x5 300x194}
      - {series: 'auxtap_agent_expected{instance="a",agent="dead"}', values: 1x200}
      # It ends in the same second in which it was last seen running.
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="ended"}', values: 0+60x5 300x194}
      - {series: 'auxtap_agent_expected{instance="a",agent="ended"}', values: 1x5 0x194}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="moved"}', values: 0+60x5 300x194}
      - {series: 'auxtap_agent_expected{instance="a",agent="moved"}', values: 1x200}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="b",agent="moved"}', values: _x6 360+60x194}
      - {series: 'auxtap_agent_expected{instance="b",agent="moved"}', values: _x6 1x194}
      # It ends at b, which then restarts and forgets that.
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="ended-at-b"}', values: 0+60x5 300x194}
      - {series: 'auxtap_agent_expected{instance="a",agent="ended-at-b"}', values: 1x200}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="b",agent="ended-at-b"}', values: _x6 360 360 stale}
      - {series: 'auxtap_agent_expected{instance="b",agent="ended-at-b"}', values: _x6 0 0 stale}
      # Its collector restarts, and it is not back until minute 150.
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="forgotten"}', values: 0+60x5 stale _x143 9000+60x50}
      - {series: 'auxtap_agent_expected{instance="a",agent="forgotten"}', values: 1x5 stale _x143 1x50}
      # It had finished one capture at b, and dies in the next.
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="b",agent="again"}', values: 0x200}
      - {series: 'auxtap_agent_expected{instance="b",agent="again"}', values: 0x200}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="again"}', values: _ 60+60x4 300x194}
      - {series: 'auxtap_agent_expected{instance="a",agent="again"}', values: _ 1x199}
    alert_rule_test:
      - {eval_time: 9m, alertname: AuxtapAgentSilent}
      - eval_time: 10m
        alertname: AuxtapAgentSilent
        exp_alerts: &silent
          - &again
            exp_labels: {severity: warning, agent: again}
            exp_annotations: {summary: "No collector hears again, which was armed or recording"}
          - &dead
            exp_labels: {severity: warning, agent: dead}
            exp_annotations: {summary: "No collector hears dead, which was armed or recording"}
          - exp_labels: {severity: warning, agent: forgotten}
            exp_annotations: {summary: "No collector hears forgotten, which was armed or recording"}
      - {eval_time: 149m, alertname: AuxtapAgentSilent, exp_alerts: *silent}
      - {eval_time: 151m, alertname: AuxtapAgentSilent, exp_alerts: [*again, *dead]}

  - name: with every collector down, no agent is blamed
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x5 0x20}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="n"}', values: 0+60x5 stale}
      - {series: 'auxtap_agent_expected{instance="a",agent="n"}', values: 1x5 stale}
    alert_rule_test:
      - {eval_time: 20m, alertname: AuxtapAgentSilent}
      - {eval_time: 7m, alertname: AuxtapCollectorDown}
      - eval_time: 8m
        alertname: AuxtapCollectorDown
        exp_alerts:
          - exp_labels: {severity: critical, job: auxtap, instance: a}
            exp_annotations: {summary: "Collector a does not answer"}

  - name: two machines with one certificate, of which one dies in minute 5, and a restart in minute 20
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="a",agent="n"}', values: 2x19 1x80}
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0x19 stale
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 300x13 stale
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 1x19 stale
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 0x19 1200x80
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 0+60x100
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 1x100
    alert_rule_test:
      - eval_time: 1m
        alertname: AuxtapCertificateShared
        exp_alerts:
          - exp_labels: {severity: warning, agent: n}
            exp_annotations: {summary: "Several machines use the certificate of n"}
      - {eval_time: 9m, alertname: AuxtapAgentSilent}
      - eval_time: 10m
        alertname: AuxtapAgentSilent
        exp_alerts: &twin
          - exp_labels: {severity: warning, instance: a, agent: n, machine: m1, boot: b1, host: bmc, address: 192.0.2.1}
            exp_annotations: {summary: "No collector hears n on bmc at 192.0.2.1 (machine m1), which was armed or recording"}
      - {eval_time: 35m, alertname: AuxtapCertificateShared}
      - {eval_time: 100m, alertname: AuxtapAgentSilent, exp_alerts: *twin}

  - name: clones at two collectors, of which one dies, and the other then moves to its collector
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="a",agent="n"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="b",agent="n"}', values: 1x100}
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0x19 stale
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 300x13 stale
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 1x19 stale
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="b",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 0x100
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="b",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 0+60x19 1140x80
      - series: 'auxtap_machine_expected{instance="b",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: 1x100
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: _x20 1200x80
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: _x20 1200+60x80
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m1",boot="b2",host="bmc",address="192.0.2.2"}'
        values: _x20 1x80
    alert_rule_test:
      - eval_time: 3m
        alertname: AuxtapCertificateShared
        exp_alerts:
          - exp_labels: {severity: warning, agent: n}
            exp_annotations: {summary: "Several machines use the certificate of n"}
      - {eval_time: 10m, alertname: AuxtapAgentSilent, exp_alerts: *twin}
      - {eval_time: 100m, alertname: AuxtapAgentSilent, exp_alerts: *twin}

  - name: machines under a shared name that are not dead
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="a",agent="n"}', values: 3x100}
      # It ends by intent.
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0x100
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 300x94
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 1x5 0x94
      # It reboots, and comes back at another collector.
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: 0x100
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 300x94
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: 1x100
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="b",agent="n",machine="m2",boot="b3",host="bmc",address="192.0.2.1"}'
        values: _x8 480x92
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="b",agent="n",machine="m2",boot="b3",host="bmc",address="192.0.2.1"}'
        values: _x8 480+60x92
      - series: 'auxtap_machine_expected{instance="b",agent="n",machine="m2",boot="b3",host="bmc",address="192.0.2.1"}'
        values: _x8 1x92
      # It gets another address.
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.1"}'
        values: 0x5 stale
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 stale
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.1"}'
        values: 1x5 stale
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.2"}'
        values: _x6 0x94
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.2"}'
        values: _x6 360+60x94
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m3",boot="b4",host="bmc",address="192.0.2.2"}'
        values: _x6 1x94
    alert_rule_test:
      - {eval_time: 10m, alertname: AuxtapAgentSilent}
      - {eval_time: 100m, alertname: AuxtapAgentSilent}

  - name: a board that is replaced, and comes back at another collector, is one machine
    interval: 1m
    input_series:
      - {series: 'up{job="auxtap",instance="a"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="a",agent="n"}', values: 1x100}
      - {series: 'auxtap_agent_machines{instance="b",agent="n"}', values: _x5 1x95}
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0x100
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 0+60x5 300x94
      - series: 'auxtap_machine_expected{instance="a",agent="n",machine="m1",boot="b1",host="bmc",address="192.0.2.1"}'
        values: 1x100
      - series: 'auxtap_machine_first_contact_timestamp_seconds{instance="b",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: _x5 300x95
      - series: 'auxtap_machine_last_contact_timestamp_seconds{instance="b",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: _x5 300+60x95
      - series: 'auxtap_machine_expected{instance="b",agent="n",machine="m2",boot="b2",host="bmc",address="192.0.2.1"}'
        values: _x5 1x95
    alert_rule_test:
      - {eval_time: 10m, alertname: AuxtapCertificateShared}
      - {eval_time: 10m, alertname: AuxtapAgentSilent}

  - name: certificates that end in 30 days and 10 minutes, and a CA in 90 days and 10 minutes
    interval: 1m
    input_series:
      - {series: 'auxtap_certificate_expiry_timestamp_seconds{instance="a"}', values: 2592600x19 9999999x10}
      - {series: 'auxtap_ca_expiry_timestamp_seconds{instance="a"}', values: 7776600x30}
      - {series: 'auxtap_agent_certificate_expiry_timestamp_seconds{instance="a",agent="n"}', values: 2592600x30}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="n"}', values: 0+60x19 1140x10}
      # It is renewed in minute 20, and comes back at another collector.
      - {series: 'auxtap_agent_certificate_expiry_timestamp_seconds{instance="b",agent="n"}', values: _x20 9999999x10}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="b",agent="n"}', values: _x20 1200+60x10}
      - {series: 'auxtap_agent_certificate_expiry_timestamp_seconds{instance="a",agent="retired"}', values: 0x30}
      - {series: 'auxtap_agent_last_contact_timestamp_seconds{instance="a",agent="retired"}', values: -604800x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: AuxtapAgentCertificateExpiring}
      - {eval_time: 10m, alertname: AuxtapCollectorCertificateExpiring}
      - {eval_time: 10m, alertname: AuxtapCAExpiring}
      - eval_time: 11m
        alertname: AuxtapAgentCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, agent: n}
            exp_annotations: {summary: "The certificate of n ends at 1970-01-31 00:10:00 +0000 UTC"}
      - eval_time: 11m
        alertname: AuxtapCollectorCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "The certificate of a ends at 1970-01-31 00:10:00 +0000 UTC"}
      - eval_time: 11m
        alertname: AuxtapCAExpiring
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "A CA of a ends at 1970-04-01 00:10:00 +0000 UTC"}
      - {eval_time: 21m, alertname: AuxtapAgentCertificateExpiring}
      - {eval_time: 21m, alertname: AuxtapCollectorCertificateExpiring}

  - name: flight windows
    interval: 1m
    input_series:
      - {series: 'auxtap_agent_last_window_timestamp_seconds{instance="a",agent="quiet"}', values: 0x60}
      - {series: 'auxtap_agent_last_window_timestamp_seconds{instance="a",agent="twice"}', values: 0x19 1190x29 2990x10}
      # Born with its window, and gone with a restart a minute later.
      - {series: 'auxtap_agent_last_window_timestamp_seconds{instance="b",agent="first"}', values: _x20 1190 stale}
    alert_rule_test:
      - {eval_time: 10m, alertname: AuxtapFlightWindow}
      - eval_time: 20m
        alertname: AuxtapFlightWindow
        exp_alerts: &windows
          - exp_labels: {severity: warning, agent: first}
            exp_annotations: {summary: "The flight recorder of first has sent a window"}
          - &twice
            exp_labels: {severity: warning, agent: twice}
            exp_annotations: {summary: "The flight recorder of twice has sent a window"}
      - {eval_time: 34m, alertname: AuxtapFlightWindow, exp_alerts: *windows}
      - {eval_time: 35m, alertname: AuxtapFlightWindow}
      - {eval_time: 50m, alertname: AuxtapFlightWindow, exp_alerts: [*twice]}

  - name: loss
    interval: 1m
    input_series:
      - {series: 'auxtap_agent_gaps_total{instance="a",agent="sound"}', values: 0x60}
      - {series: 'auxtap_agent_gaps_total{instance="a",agent="rising"}', values: 2x39 3x20}
      - {series: 'auxtap_agent_gaps_total{instance="a",agent="born"}', values: _x40 1x20}
    alert_rule_test:
      - {eval_time: 39m, alertname: AuxtapLoss}
      - eval_time: 41m
        alertname: AuxtapLoss
        exp_alerts:
          - exp_labels: {severity: info, agent: born}
            exp_annotations: {summary: "born has lost trace data"}
          - exp_labels: {severity: info, agent: rising}
            exp_annotations: {summary: "rising has lost trace data"}
      - {eval_time: 58m, alertname: AuxtapLoss}

  - name: a sick collector beside a busy one
    interval: 1m
    input_series:
      - {series: 'auxtap_store_writable{instance="sick"}', values: 0x60}
      - {series: 'auxtap_store_writable{instance="busy"}', values: 1x60}
      - {series: 'auxtap_disk_free_bytes{instance="sick"}', values: 390-2x60}
      - {series: 'auxtap_disk_size_bytes{instance="sick"}', values: 1000x60}
      - {series: 'auxtap_disk_free_bytes{instance="full"}', values: 10x60}
      - {series: 'auxtap_disk_size_bytes{instance="full"}', values: 1000x60}
      - {series: 'auxtap_disk_free_bytes{instance="busy"}', values: 200x60}
      - {series: 'auxtap_disk_size_bytes{instance="busy"}', values: 1000x60}
      - {series: 'auxtap_connections{instance="sick"}', values: 95x60}
      - {series: 'auxtap_connections_limit{instance="sick"}', values: 100x60}
      - {series: 'auxtap_connections{instance="busy"}', values: 80x60}
      - {series: 'auxtap_connections_limit{instance="busy"}', values: 100x60}
      - {series: 'auxtap_shipping_backlog_files{instance="sick"}', values: 1x60}
      - {series: 'auxtap_shipped_files_total{instance="sick"}', values: 7x60}
      - {series: 'auxtap_shipping_backlog_files{instance="full"}', values: 1x60}
      - {series: 'auxtap_shipped_files_total{instance="full"}', values: 0+9x60}
      - {series: 'auxtap_shipping_failures_total{instance="full"}', values: 0+1x60}
      - {series: 'auxtap_shipping_backlog_files{instance="busy"}', values: 3x60}
      - {series: 'auxtap_shipped_files_total{instance="busy"}', values: 0+9x60}
      - {series: 'auxtap_shipping_failures_total{instance="busy"}', values: 0x30 1x30}
      - {series: 'auxtap_refusals_total{instance="sick",cause="quota"}', values: 0+1x60}
      - {series: 'auxtap_refusals_total{instance="busy",cause="replaced"}', values: 0+1x60}
      - {series: 'auxtap_refusals_total{instance="busy",cause="handshake"}', values: 0x37 1x22}
      - {series: 'auxtap_sync_seconds_bucket{instance="sick",le="1"}', values: 0+90x60}
      - {series: 'auxtap_sync_seconds_bucket{instance="sick",le="5"}', values: 0+100x60}
      - {series: 'auxtap_sync_seconds_bucket{instance="sick",le="+Inf"}', values: 0+100x60}
      - {series: 'auxtap_sync_seconds_bucket{instance="busy",le="1"}', values: 0+999x60}
      - {series: 'auxtap_sync_seconds_bucket{instance="busy",le="5"}', values: 0+1000x60}
      - {series: 'auxtap_sync_seconds_bucket{instance="busy",le="+Inf"}', values: 0+1000x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: AuxtapStoreUnwritable
        exp_alerts:
          - exp_labels: {severity: critical, instance: sick}
            exp_annotations: {summary: "Collector sick cannot write to its store"}
      - eval_time: 40m
        alertname: AuxtapDiskFilling
        exp_alerts:
          - exp_labels: {severity: warning, instance: full}
            exp_annotations: {summary: "The disk of full is nearly full, or will be in four hours"}
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations: {summary: "The disk of sick is nearly full, or will be in four hours"}
      - eval_time: 40m
        alertname: AuxtapCollectorNearlyFull
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations: {summary: "Collector sick is near its limit of connections"}
      - eval_time: 40m
        alertname: AuxtapShippingStuck
        exp_alerts:
          - exp_labels: {severity: warning, instance: full}
            exp_annotations: {summary: "Sealed files wait on full"}
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations: {summary: "Sealed files wait on sick"}
      - eval_time: 40m
        alertname: AuxtapRefusals
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick, cause: quota}
            exp_annotations: {summary: "Collector sick keeps refusing agents: quota"}
      - eval_time: 40m
        alertname: AuxtapSlowSyncs
        exp_alerts:
          - exp_labels: {severity: warning, instance: sick}
            exp_annotations: {summary: "Syncs on sick take more than a second"}
