apiVersion: apps/v1
kind: Deployment
metadata:
  name: adestream
spec:
  # No `replicas`: autoscaling.yaml owns the count.
  selector:
    matchLabels: { app.kubernetes.io/name: adestream }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: adestream }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      automountServiceAccountToken: false
      # A Service named adestream-... would otherwise inject ADESTREAM_ variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: adestream:0.1.0
          env:
            - { name: ADESTREAM_BOOTSTRAP_SERVERS, value: "kafka.kafka.svc:9093" }
            - { name: ADESTREAM_SSL_CA_FILE, value: /etc/adestream/kafka/ca.crt }
            - { name: ADESTREAM_SASL_PASSWORD_FILE, value: /etc/adestream/kafka/password }
            - name: ADESTREAM_SASL_USERNAME
              valueFrom:
                secretKeyRef: { name: adestream-kafka, key: username }
          ports:
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 15
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            # One process uses one core. The memory limit leaves room for the longest narrative's record.
            requests: { cpu: "1", memory: 384Mi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: kafka, mountPath: /etc/adestream/kafka, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: kafka
          secret: { secretName: adestream-kafka, defaultMode: 0440 }
        - name: tmp
          emptyDir: { sizeLimit: 16Mi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: adestream
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: adestream }
