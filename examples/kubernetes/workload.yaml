# Only Envoy and Regent's monitor port listen beyond the pod's loopback.
#
# An MCP server that runs the agent's commands could reach Regent's ports from
# this pod. Give such a server a pod of its own, which only Envoy may reach.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: mcp
spec:
  # SQLite serves one pod. For more, set REGENT_STATE to a Redis URL and
  # REGENT_LOG to "-", and drop the volume "state" and this strategy.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: mcp}
  template:
    metadata:
      labels: {app: mcp}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # As a sidecar (Kubernetes 1.29 or later), Regent starts before Envoy and stops after it.
      initContainers:
        - name: regent
          image: regent
          restartPolicy: Always
          args: [serve]
          env:
            - {name: REGENT_POLICY, value: /etc/regent/policy.json}
            - {name: REGENT_STATE, value: /var/lib/regent}
            - {name: REGENT_HTTP, value: "off"}
            - {name: REGENT_MONITOR, value: ":9194"}
            - {name: REGENT_STDERR_FORMAT, value: json}
          ports:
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
            - {name: policy, mountPath: /etc/regent, readOnly: true}
            - {name: state, mountPath: /var/lib/regent}
      containers:
        - name: envoy
          image: envoyproxy/envoy:distroless-v1.40.0
          args: [--config-path, /etc/envoy/envoy.yaml, --disable-hot-restart]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: envoy, mountPath: /etc/envoy, readOnly: true}
        # It must listen on 127.0.0.1:3000 alone, or agents can go around Envoy.
        - name: server
          image: mcp-server
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - {name: policy, configMap: {name: regent-policy}}
        - {name: envoy, configMap: {name: envoy}}
        - {name: state, persistentVolumeClaim: {claimName: regent-state}}
---
# It needs block storage, not a network file system, and room for 1 GiB of log.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: regent-state
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: mcp
spec:
  selector: {app: mcp}
  ports:
    - {name: http, port: 80, targetPort: http}
