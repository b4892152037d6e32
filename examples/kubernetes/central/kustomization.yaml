# One gateway for many agents, with replicas of Regent that share their counts and
# approvals through Redis.
#
#   agent -> gateway (Envoy) -> mcp-server
#                 \-> regent (two replicas, mutual TLS) -> redis
#
# Name your images below and your issuer in regent.yaml, then from this folder:
#
#   ./make-secrets
#   kubectl apply -k .
#
# Agents send their JWTs to the Service "gateway" in plain text, so publish it
# through something that ends TLS.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [gateway.yaml, replicas.yaml, redis.yaml, server.yaml]

images:
  - {name: regent, newName: registry.example.com/regent, newTag: v1}
  - {name: mcp-server, newName: registry.example.com/mcp-server, newTag: v1}

configMapGenerator:
  # Its name stays the same, so a change reloads the policy and restarts nothing.
  - name: regent-config
    files: [regent.yaml, policy.json]
    options: {disableNameSuffixHash: true}
  - name: gateway-config
    files: [envoy.yaml]

secretGenerator:
  - name: regent-tls
    files: [secrets/regent.crt, secrets/regent.key, secrets/gateway.crt]
  - name: gateway-tls
    files: [secrets/gateway.crt, secrets/gateway.key, secrets/regent.crt]
  - name: redis
    files: [password=secrets/redis-password]
