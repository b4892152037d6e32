import { readFileSync } from "node:fs";
import { isIPv4 } from "node:net";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import type { DescMessage, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import * as grpc from "@grpc/grpc-js";
import { messageOf } from "./json.js";

/** PEM files. Without `caFile`, Node's authorities are trusted. The other two turn on mutual TLS. */
export interface TLS {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
}

export interface ConnectionOptions {
  tls?: TLS;
  /** Permits plain text beyond loopback and Unix sockets. */
  insecure?: boolean;
  /** The server's bearer token. */
  token?: string;
  /** Holds the token, and is read at each request. */
  tokenFile?: string;
  /** Bounds each request; 2000 by default. */
  timeoutMs?: number;
}

/** Regent could not be asked, or gave no usable answer. */
export class ServiceError extends Error {
  override name = "ServiceError";
}

const channelOptions: grpc.ChannelOptions = {
  // A repeated request could spend twice.
  "grpc.enable_retries": 0,
  "grpc.service_config_disable_resolution": 1,
  // gRPC's default backs off to two minutes, and every call in that time would be denied.
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
  "grpc.keepalive_time_ms": 10_000,
  "grpc.keepalive_timeout_ms": 5000,
  // A redacted result is as large as the server's limit lets it be.
  "grpc.max_receive_message_length": -1,
};

const failures = new Map([
  [grpc.status.UNAVAILABLE, "The decision service is unreachable"],
  [grpc.status.DEADLINE_EXCEEDED, "The decision service did not answer in time"],
  [grpc.status.CANCELLED, "The request to the decision service was cancelled"],
  [grpc.status.UNAUTHENTICATED, "The decision service refused this client"],
  [grpc.status.RESOURCE_EXHAUSTED, "The call is past a limit of the decision service"],
]);

export class Connection {
  readonly #channel: grpc.Client;
  readonly #options: ConnectionOptions;

  constructor(address: string, options: ConnectionOptions) {
    if (options.token && options.tokenFile) throw new TypeError("give a token or a token file, not both");
    if (options.timeoutMs !== undefined && !(options.timeoutMs > 0)) throw new TypeError("the timeout must be above zero");
    this.#options = options;
    this.#metadata(); // A bad token is reported at once.
    this.#channel = open(address, options);
  }

  close(): void {
    this.#channel.close();
  }

  #metadata(): grpc.Metadata {
    const metadata = new grpc.Metadata();
    const { token, tokenFile } = this.#options;
    if (!token && !tokenFile) return metadata;
    const text = (tokenFile ? readFileSync(tokenFile, "utf8") : (token ?? "")).trim();
    if (!/^[ -~]+$/.test(text)) throw new TypeError("the token must be one line of printable ASCII");
    metadata.set("authorization", "Bearer " + text);
    return metadata;
  }

  /** Rejects only with a ServiceError. */
  async ask<In extends DescMessage, Out extends DescMessage>(
    method: { name: string; input: In; output: Out },
    request: MessageInitShape<In>,
  ): Promise<MessageShape<Out>> {
    const deadline = Date.now() + (this.#options.timeoutMs ?? 2000);
    try {
      return await new Promise((resolve, reject) => {
        this.#channel.makeUnaryRequest(
          "/regent.v1.DecisionService/" + method.name,
          (message: MessageShape<In>) => Buffer.from(toBinary(method.input, message)),
          (bytes) => fromBinary(method.output, bytes),
          create(method.input, request),
          this.#metadata(),
          { deadline },
          (error, reply) => {
            if (reply && !error) resolve(reply);
            else reject(error ?? new Error("no reply"));
          },
        );
      });
    } catch (cause) {
      const { code = grpc.status.UNKNOWN, details = messageOf(cause) } = cause as Partial<grpc.ServiceError>;
      // The server cancels a call at its deadline, and that may arrive before our own timer fires.
      const late = code === grpc.status.CANCELLED && Date.now() >= deadline;
      const failure = failures.get(late ? grpc.status.DEADLINE_EXCEEDED : code);
      throw new ServiceError(`${failure ?? "The decision service failed"} (${details}).`, { cause });
    }
  }
}

function open(address: string, { tls, insecure }: ConnectionOptions): grpc.Client {
  let [target, local] = [address, true];
  if (!address.startsWith("unix:")) {
    const [, name, port] = /^(\[[^/\]]+\]|[^/:]*):(\d+)$/.exec(address) ?? [];
    if (!port) throw new TypeError(`the address ${JSON.stringify(address)} is not HOST:PORT or unix:PATH`);
    const host = name || "localhost";
    target = `dns:///${host}:${port}`;
    local = host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
  }
  if (!tls && !local && !insecure) {
    throw new TypeError("an address beyond loopback needs TLS, or the insecure option if a mesh protects it");
  }
  const credentials = tls
    ? grpc.credentials.createSsl(pem(tls.caFile), pem(tls.keyFile), pem(tls.certFile))
    : grpc.credentials.createInsecure();
  return new grpc.Client(target, credentials, { ...channelOptions, "grpc.enable_http_proxy": Number(!local) });
}

function pem(file: string | undefined): Buffer | null {
  const bytes = file ? readFileSync(file) : null;
  if (bytes?.length === 0) throw new TypeError("a TLS file is empty");
  return bytes;
}
