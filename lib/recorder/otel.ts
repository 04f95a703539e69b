// Sends a finished run's spans to a collector: the recorder's one network call.
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { checkNames } from "../core/options.js";
import { retryDelay } from "../core/retry.js";

/** Where spans are sent, by OTLP/HTTP. */
export interface OtelOptions {
  /** The collector's base URL. Default: the `OTEL_EXPORTER_OTLP_` variables, else `http://localhost:4318`. */
  endpoint?: string;
  /** Sent with the request. The environment's headers go only to the environment's endpoint. */
  headers?: Record<string, string>;
}

/** For all attempts together. `run.end()` waits for the export, so it is shorter than OTLP's 10 s. */
const TIMEOUT_MS = 3000;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const MAX_RETRIES = 4;
const RETRYABLE = [429, 502, 503, 504];

/** An empty variable counts as unset. */
const variable = (name: string): string | undefined => process.env[`OTEL_${name}`]?.trim() || undefined;

const exporterVariable = (name: string): string | undefined =>
  variable(`EXPORTER_OTLP_TRACES_${name}`) ?? variable(`EXPORTER_OTLP_${name}`);

/** A list such as `a=1,b=x%20y`. If any of it is badly encoded, all of it is discarded. */
function pairsOf(list = ""): Record<string, string> {
  const pairs = [...list.matchAll(/([^,=]+)=([^,]*)/g)];
  try {
    return Object.fromEntries(
      pairs.map((pair) => pair.slice(1).map((part) => decodeURIComponent(part.trim()))),
    );
  } catch {
    process.stderr.write("followspot: an OTEL_ variable is ignored, since its percent-encoding is invalid\n");
    return {};
  }
}

/** The error quotes no value, unlike that of `Headers`. */
function addHeaders(headers: Headers, source: string, added: Record<string, string>): Headers {
  for (const [name, value] of Object.entries(added)) {
    if (typeof value !== "string" || /[^\t -~\x80-\xff]/.test(value)) {
      throw new TypeError(`${source}.${name} must be a string that a header can hold`);
    }
    headers.set(name, value);
  }
  return headers;
}

/** The effective option, or `undefined` if nothing is to be sent. */
export function exportTarget(otel: boolean | OtelOptions | undefined): OtelOptions | undefined {
  const exporters = (variable("TRACES_EXPORTER") ?? "otlp").toLowerCase().split(/\s*,\s*/);
  const wanted = otel ?? (exporters.includes("otlp") && exporterVariable("ENDPOINT") !== undefined);
  const target = typeof wanted === "boolean" ? {} : wanted;
  const { endpoint, headers = {} } = target;
  if (![target, headers].every((part) => Object.prototype.toString.call(part) === "[object Object]")) {
    throw new TypeError("otel must be a boolean, or { endpoint, headers } of plain objects");
  }
  checkNames("otel", target, ["endpoint", "headers"]);
  if (
    endpoint !== undefined &&
    !(typeof endpoint === "string" && /^https?:/.test(endpoint) && URL.canParse(endpoint))
  ) {
    throw new TypeError("otel.endpoint must be a string with an http or https address");
  }
  addHeaders(new Headers(), "otel.headers", headers);
  return wanted && variable("SDK_DISABLED")?.toLowerCase() !== "true" ? target : undefined;
}

/** Adds the environment's attributes to the resource of a request's body. */
function withResource(body: string): string {
  const service = variable("SERVICE_NAME");
  const given = { ...pairsOf(variable("RESOURCE_ATTRIBUTES")), ...(service && { "service.name": service }) };
  const request = JSON.parse(body) as { resourceSpans: [{ resource: { attributes: { key: string }[] } }] };
  const [{ resource }] = request.resourceSpans;
  resource.attributes = [
    ...resource.attributes.filter(({ key }) => !(key in given)),
    ...Object.entries(given).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  ];
  return JSON.stringify(request);
}

export async function exportSpans(
  { endpoint, headers: given = {} }: OtelOptions,
  spans: string,
): Promise<void> {
  const tracesUrl = (base: string): string => `${base.replace(/\/+$/, "")}/v1/traces`;
  const envUrl =
    variable("EXPORTER_OTLP_TRACES_ENDPOINT") ??
    tracesUrl(variable("EXPORTER_OTLP_ENDPOINT") ?? "http://localhost:4318");
  const url = endpoint === undefined ? envUrl : tracesUrl(endpoint);
  // The environment's credentials are for the environment's collector.
  const isEnvCollector = endpoint === undefined || (url === envUrl && exporterVariable("ENDPOINT"));
  const inherited = pairsOf(isEnvCollector ? exporterVariable("HEADERS") : "");
  const headers = addHeaders(new Headers(), "headers", {
    ...inherited,
    ...given,
    "content-type": "application/json",
  });
  let body: string | Uint8Array<ArrayBuffer> = withResource(spans);
  if (exporterVariable("COMPRESSION")?.toLowerCase() === "gzip") {
    headers.set("content-encoding", "gzip");
    body = new Uint8Array(await promisify(gzip)(body));
  }
  const timeout = /^\d+$/.exec(exporterVariable("TIMEOUT") ?? "")?.[0] ?? TIMEOUT_MS;
  // Zero means no limit.
  await post(url, { headers, body }, Math.min(Number(timeout) || Infinity, MAX_TIMEOUT_MS));
}

/** Retries a failed connection and OTLP's retryable statuses, for as long as the timeout allows. */
async function post(url: string, request: RequestInit, timeout: number): Promise<void> {
  const [signal, deadline] = [AbortSignal.timeout(timeout), Date.now() + timeout];
  for (let attempt = 0; ; attempt++) {
    const response = await fetch(url, { ...request, method: "POST", redirect: "manual", signal }).catch(
      () => {},
    );
    const answer = (await response?.json().catch(() => {})) as
      { partialSuccess?: { rejectedSpans?: string } } | undefined;
    const rejected = Number(answer?.partialSuccess?.rejectedSpans);
    if (rejected > 0) throw new Error(`the collector rejected ${rejected} of them`);
    if (response?.ok) return;
    const delay = retryDelay(response?.headers.get("retry-after"), attempt);
    if (
      (response && !RETRYABLE.includes(response.status)) ||
      attempt === MAX_RETRIES ||
      Date.now() + delay >= deadline
    ) {
      throw new Error(
        response ? `the collector answered ${response.status}` : "the collector did not answer",
      );
    }
    await sleep(delay);
  }
}
