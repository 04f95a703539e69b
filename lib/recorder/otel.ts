// Sends a finished run's spans to a collector: the recorder's one network call.

/** Where spans are sent, by OTLP/HTTP. */
export interface OtelOptions {
  /** The collector's base address. Default: `OTEL_EXPORTER_OTLP_ENDPOINT`, else `http://localhost:4318`. */
  endpoint?: string;
  /** Sent with the request. `OTEL_EXPORTER_OTLP_HEADERS` goes only to the default endpoint. */
  headers?: Record<string, string>;
}

const TIMEOUT_MS = 3000;

/** The option in force, or `undefined` if nothing is to be sent. */
export function exportTarget(otel: boolean | OtelOptions | undefined): OtelOptions | undefined {
  const wanted = otel ?? Boolean(process.env.OTEL_EXPORTER_OTLP_ENDPOINT);
  if (typeof wanted === "boolean") return wanted ? {} : undefined;
  if (
    typeof wanted !== "object" ||
    Object.keys(wanted).some((key) => key !== "endpoint" && key !== "headers")
  ) {
    throw new TypeError("otel must be a boolean, or { endpoint, headers }");
  }
  if (wanted.endpoint !== undefined && !(/^https?:/.test(wanted.endpoint) && URL.canParse(wanted.endpoint))) {
    throw new TypeError("otel.endpoint must be an http or https address");
  }
  return wanted;
}

export async function exportSpans({ endpoint, headers }: OtelOptions, body: string): Promise<void> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: standing, OTEL_EXPORTER_OTLP_HEADERS: listed } = process.env;
  const base = endpoint ?? (standing || "http://localhost:4318");
  // The environment's credentials are for the environment's collector.
  const pairs =
    endpoint === undefined || endpoint === standing ? [...(listed ?? "").matchAll(/([^,=]+)=([^,]*)/g)] : [];
  const inherited = pairs.map(([, name = "", value = ""]) => [name.trim(), decodeURIComponent(value.trim())]);
  const response = await fetch(`${base.replace(/\/+$/, "")}/v1/traces`, {
    method: "POST",
    headers: { ...Object.fromEntries(inherited), ...headers, "content-type": "application/json" },
    body,
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`the collector answered ${response.status}`);
}
