# Envoy in front of an MCP server, passing every request and reply through Regent.
# Unlike envoy.yaml, this also hides tools, checks results and refunds calls that did not run.
#
#   agent -> 127.0.0.1:8080 (Envoy) -> 127.0.0.1:3000 (the MCP server)
#                  \-> 127.0.0.1:9191 (regent serve)
static_resources:
  listeners:
    - name: mcp
      address:
        socket_address: {address: 127.0.0.1, port_value: 8080}
      # The largest request that Regent is shown. Envoy answers a larger one with 413.
      per_connection_buffer_limit_bytes: 33554432
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: mcp
                # An MCP stream may be silent for longer than the default five minutes.
                # Otherwise the agent could choose the address in Regent's log.
                use_remote_address: true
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
                            envoy.filters.http.ext_proc:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExtProcPerRoute
                              overrides:
                                # Everyone on this route shares the grant's quota and history.
                                grpc_initial_metadata: [{key: regent-grant, value: agents}, {key: regent-server, value: terminal}]
                http_filters:
                  - name: envoy.filters.http.ext_proc
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor
                      # Set no timeout here: one gRPC stream lasts as long as the reply.
                      grpc_service:
                        envoy_grpc: {cluster_name: regent}
                        # With "regent serve --token-file":
                        # initial_metadata: [{key: authorization, value: Bearer TOKEN}]
                      failure_mode_allow: false
                      status_on_error: {code: ServiceUnavailable}
                      # Above Regent's deadline of 750 ms. The default is 200 ms.
                      message_timeout: 2s
                      processing_mode:
                        request_header_mode: SEND
                        request_body_mode: BUFFERED
                        request_trailer_mode: SEND
                        response_header_mode: SEND
                        response_body_mode: FULL_DUPLEX_STREAMED
                        response_trailer_mode: SEND
                      # Names the client's address, and its certificate if you ask for one.
                      request_attributes:
                        - source.address
                        - connection.uri_san_peer_certificate
                        - connection.dns_san_peer_certificate
                        - connection.subject_peer_certificate
                      metadata_options:
                        # Passes on the claims of a jwt_authn filter, if you put one first.
                        forwarding_namespaces: {untyped: [envoy.filters.http.jwt_authn]}
                        receiving_namespaces: {untyped: [envoy.filters.http.ext_proc]}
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
                          verdict: "%DYNAMIC_METADATA(envoy.filters.http.ext_proc:verdict)%"
                          rule: "%DYNAMIC_METADATA(envoy.filters.http.ext_proc:rule)%"
                          decision_id: "%DYNAMIC_METADATA(envoy.filters.http.ext_proc:decision_id)%"
  clusters:
    - name: regent
      type: STATIC
      connect_timeout: 1s
      # Each open MCP stream counts as a request. The default is 1,024.
      circuit_breakers:
        thresholds: [{max_requests: 65536}]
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
