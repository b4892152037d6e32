export { Client } from "./client.js";
export type { Caller, Changed, ClientOptions, DecideOptions, Outcome, ResultDecision } from "./client.js";
export { ServiceError } from "./connection.js";
export type { TLS } from "./connection.js";
export { Decision, Denied, Refused, Withheld } from "./decision.js";
export type { Quota, Verdict } from "./decision.js";
export { guard } from "./function.js";
