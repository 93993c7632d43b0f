apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsloom-clusterer
  labels: {app.kubernetes.io/name: newsloom}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: newsloom, app.kubernetes.io/component: clusterer}
