apiVersion: apps/v1
kind: Deployment
metadata:
  name: regent
spec:
  replicas: 2
  selector:
    matchLabels: {app: regent}
  template:
    metadata:
      labels: {app: regent}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: regent
          image: regent
          args: [serve]
          env:
            - {name: REGENT_CONFIG, value: /etc/regent/regent.yaml}
            - {name: REGENT_STATE, value: "redis://redis"}
            - {name: REGENT_REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: redis, key: password}}}
            - {name: REGENT_LOG, value: "-"}
            # Whoever may call this port can name any grant, so only the gateway may.
            - {name: REGENT_GRPC, value: ":9191"}
            - {name: REGENT_TLS_CERT, value: /etc/tls/regent.crt}
            - {name: REGENT_TLS_KEY, value: /etc/tls/regent.key}
            - {name: REGENT_TLS_CLIENT_CA, value: /etc/tls/gateway.crt}
            - {name: REGENT_HTTP, value: "off"}
            - {name: REGENT_MONITOR, value: ":9194"}
            # Time for the gateway to see in DNS that this replica is leaving.
            - {name: REGENT_SHUTDOWN_DELAY, value: 15s}
            - {name: REGENT_STDERR_FORMAT, value: json}
          ports:
            - {name: grpc, containerPort: 9191}
            - {name: monitor, containerPort: 9194}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: monitor}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: monitor}
            timeoutSeconds: 3
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # The whole ConfigMap: a subPath would never see a change.
            - {name: config, mountPath: /etc/regent, readOnly: true}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - {name: config, configMap: {name: regent-config}}
        - {name: tls, secret: {secretName: regent-tls}}
---
# It has no address of its own, which would tie each gateway to a single replica.
apiVersion: v1
kind: Service
metadata:
  name: regent
spec:
  clusterIP: None
  selector: {app: regent}
  ports:
    - {name: grpc, port: 9191}
---
# To collect metrics, also admit your scraper to port 9194.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: regent
spec:
  podSelector:
    matchLabels: {app: regent}
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}]
      ports: [{port: 9191}]
