# Envoy in front of an MCP server, asking Regent about every request.
#
#   agent -> 127.0.0.1:8080 (Envoy) -> 127.0.0.1:3000 (the MCP server)
#                  \-> 127.0.0.1:9191 (regent serve)
static_resources:
  listeners:
    - name: mcp
      address:
        socket_address: {address: 127.0.0.1, port_value: 8080}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: mcp
                # An MCP stream may be silent for longer than the default five minutes.
                stream_idle_timeout: 3600s
                route_config:
                  ignore_port_in_host_matching: true
                  virtual_hosts:
                    - name: mcp
                      # Put your public name here. With "*", any web page could reach
                      # the server by pointing its own name at this address.
                      domains: [localhost, 127.0.0.1, mcp.example.com]
                      routes:
                        - match: {prefix: /}
                          route:
                            cluster: mcp_server
                            # The default of 15 s would cut streams and slow tools.
                            timeout: 0s
                            # A server on loopback refuses any other name. Regent sees the agent's.
                            host_rewrite_literal: "127.0.0.1:3000"
                          typed_per_filter_config:
                            envoy.filters.http.ext_authz:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthzPerRoute
                              check_settings:
                                # Everyone on this route shares the grant's quota.
                                context_extensions: {grant: agents, server: terminal}
                http_filters:
                  - name: envoy.filters.http.ext_authz
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      transport_api_version: V3
                      grpc_service:
                        envoy_grpc: {cluster_name: regent}
                        # Above Regent's deadline of 750 ms. The default is 200 ms.
                        timeout: 2s
                        # With "regent serve --token-file":
                        # initial_metadata: [{key: authorization, value: Bearer TOKEN}]
                      failure_mode_allow: false
                      # Clients keep their session on a 503, and not on the default 403.
                      status_on_error: {code: ServiceUnavailable}
                      with_request_body:
                        max_request_bytes: 33554432
                        allow_partial_message: false
                        pack_as_bytes: true
                      encode_raw_headers: true
                      # Passes on the claims of a jwt_authn filter, if you put one first.
                      metadata_context_namespaces: [envoy.filters.http.jwt_authn]
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                access_log:
                  - name: envoy.access_loggers.stdout
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog
                      log_format:
                        json_format:
                          time: "%START_TIME%"
                          status: "%RESPONSE_CODE%"
                          verdict: "%DYNAMIC_METADATA(envoy.filters.http.ext_authz:verdict)%"
                          rule: "%DYNAMIC_METADATA(envoy.filters.http.ext_authz:rule)%"
                          decision_id: "%DYNAMIC_METADATA(envoy.filters.http.ext_authz:decision_id)%"
  clusters:
    - name: regent
      type: STATIC
      connect_timeout: 1s
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config:
            http2_protocol_options: {}
      load_assignment:
        cluster_name: regent
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 9191}
    - name: mcp_server
      type: STATIC
      connect_timeout: 1s
      load_assignment:
        cluster_name: mcp_server
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: 127.0.0.1, port_value: 3000}
