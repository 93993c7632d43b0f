apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [extractors.yaml, clusterers.yaml, service.yaml, disruption-budget.yaml]

images:
  - name: newsloom
    newName: registry.example/newsloom
    newTag: 0.1.0

# The map's name carries a hash, so a change of settings restarts the workers.
configMapGenerator:
  - name: newsloom
    literals:
      - NEWSLOOM_BROKER=kafka:9092
      - NEWSLOOM_GENERATION=1
      - NEWSLOOM_INPUT_PARTITIONS=4
      - NEWSLOOM_SHARDS=4
      - NEWSLOOM_LOG_FORMAT=json
