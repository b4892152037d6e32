http:
  routers:
    mcp:
      # Put your public name here. If every name were taken, any web page could
      # reach the server by pointing its own at this address.
      rule: Host(`localhost`) || Host(`127.0.0.1`) || Host(`mcp.example.com`)
      middlewares: [regent-token, regent]
      service: mcp-server

    # Regent tells clients where to sign in. Remove this router if the server
    # does its own OAuth.
    sign-in:
      rule: PathPrefix(`/.well-known/oauth-protected-resource`)
      priority: 1000
      service: regent

  middlewares:
    # The token of "regent serve --token-file", if it has one.
    regent-token:
      headers:
        customRequestHeaders:
          X-Regent-Token: {{ env "REGENT_TOKEN" | quote }}

    regent:
      forwardAuth:
        # With "regent serve -c", each agent's credential gives its grant.
        address: http://127.0.0.1:9192/forward-auth/traefik?server=terminal
        forwardBody: true
        maxBodySize: 33554432
        # Otherwise an agent could misstate its method, host and path.
        trustForwardHeader: false
        # Traefik drops these from the request, unless Regent's reply has them.
        authResponseHeaders:
          - Authorization # Regent returns it, unless it was meant for Regent
          - X-Regent-Grant # tells the server who is calling
          - X-Regent-Token
          - Upgrade # Regent is not shown it, and could not check what follows

  services:
    regent:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:9192

    mcp-server:
      loadBalancer:
        # A server on loopback refuses any other name than its own.
        passHostHeader: false
        servers:
          - url: http://127.0.0.1:3000
