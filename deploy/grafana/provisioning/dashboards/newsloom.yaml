apiVersion: 1
providers:
  - name: newsloom
    type: file
    options:
      path: /etc/grafana/dashboards
