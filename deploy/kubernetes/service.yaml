# One DNS record for each worker, for Prometheus to find them by.
apiVersion: v1
kind: Service
metadata:
  name: newsloom
  labels: {app.kubernetes.io/name: newsloom}
spec:
  clusterIP: None
  # A worker that is loading its state must be scraped too.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: newsloom}
  ports:
    - {name: metrics, port: 9464, targetPort: metrics}
