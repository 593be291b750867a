apiVersion: 1
providers:
  - { name: adestream, type: file, options: { path: /etc/grafana/dashboards } }
