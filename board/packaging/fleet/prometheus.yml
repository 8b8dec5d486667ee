# SPDX-License-Identifier: MIT
# /etc/prometheus/prometheus.yml, or the parts to add to yours. The rules expect this job name.

global:
  scrape_interval: 15s
  evaluation_interval: 1m

rule_files:
  - alerts.yml

scrape_configs:
  # Each collector's --metrics address, never the proxy's.
  - job_name: auxtap
    static_configs:
      - targets:
          - 192.0.2.11:9433
          - 192.0.2.12:9433
          - 192.0.2.13:9433
