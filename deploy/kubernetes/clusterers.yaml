apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: newsloom-clusterer
  labels: {app.kubernetes.io/name: newsloom}
spec:
  replicas: 2
  serviceName: newsloom
  # Otherwise the first to start would load every shard, only to hand most of them on.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: newsloom, app.kubernetes.io/component: clusterer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: newsloom, app.kubernetes.io/component: clusterer}
    spec:
      # Links would set NEWSLOOM_PORT and the like, and an unknown setting is an error.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 90
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: newsloom, app.kubernetes.io/component: clusterer}
      containers:
        - name: worker
          image: newsloom
          args: [worker, --role, cluster]
          envFrom:
            - configMapRef: {name: newsloom}
            - secretRef: {name: newsloom, optional: true}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: state, mountPath: /data}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
