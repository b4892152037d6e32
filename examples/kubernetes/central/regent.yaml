# Callers sign in at the issuer, and each subject is a grant with a quota of its own.
version: 1

jwt:
  issuer: https://id.example.com
  # What the issuer puts in "aud" for this server, which is often the server's URL.
  audience: mcp

bindings:
  - policies: [policy.json]
