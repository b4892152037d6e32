# Format version 1. Every later release must read this as it stands.
version: 1
admins:
  ann: {token_sha256: "fcde2b2edba56bf408601fb721fe9b5c338d10ee429ea04fae5511b68fbf8fb9"}
  bob: {revoked: true}
