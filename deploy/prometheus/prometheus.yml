global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: newsloom
    dns_sd_configs:
      # Compose gives a service's name one address for each of its containers.
      - names: [extractor, clusterer]
        type: A
        port: 9464
        refresh_interval: 10s
