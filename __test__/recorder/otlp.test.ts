import { afterEach, vi } from "vitest";
import { expect } from "../support/index.js";
import { test } from "./support.js";

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

const stub = (variables) =>
  Object.entries<string>(variables).forEach(([name, value]) => vi.stubEnv(`OTEL_${name}`, value));

test("the variables for traces win, name the resource, and can turn the export off", async ({
  recorded,
  server,
}) => {
  stub({
    EXPORTER_OTLP_ENDPOINT: server.url("/general"),
    EXPORTER_OTLP_TRACES_ENDPOINT: server.route("/exact", ""),
    EXPORTER_OTLP_HEADERS: "x-key=general",
    EXPORTER_OTLP_TRACES_HEADERS: "x-key=a%20b==",
    SERVICE_NAME: "shop",
    RESOURCE_ATTRIBUTES: "service.name=other, team=a%2Cb",
  });
  await recorded(() => {});
  const [request] = server.hits("/exact");
  expect(request?.headers["x-key"]).toBe("a b==");
  expect(JSON.parse(request!.body).resourceSpans[0].resource.attributes).toEqual([
    { key: "service.name", value: { stringValue: "shop" } },
    { key: "team", value: { stringValue: "a,b" } },
  ]);

  server.route("/own/v1/traces", "");
  stub({ EXPORTER_OTLP_TRACES_COMPRESSION: "gzip" });
  await recorded(() => {}, { otel: { endpoint: server.url("/own") } });
  const { headers } = server.hits("/own/v1/traces")[0]!;
  expect([headers["x-key"], headers["content-encoding"]]).toEqual([undefined, "gzip"]);

  stub({ TRACES_EXPORTER: "none" });
  await recorded(() => {});
  stub({ SDK_DISABLED: "TRUE" });
  await recorded(() => {}, { otel: true });
  expect(server.hits("/exact")).toHaveLength(1);
});

test.for([
  ["a dropped connection and the retryable statuses are retried", [0, 429, 502, 504, 200], "0", ""],
  ["a 500 is not retried", [503, 500], "0", "answered 500"],
  ["a Retry-After beyond the timeout ends the export", [503], "60", "answered 503"],
  ["a partial success is reported, and not retried", [200], "0", "rejected 2"],
] as const)("%s", async ([, statuses, retryAfter, warning], { recorded, server }) => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const left: number[] = [...statuses];
  server.route("/v1/traces", (_, response) => {
    const status = left.shift();
    if (!status) return void response.destroy();
    const answer = warning === "rejected 2" ? { partialSuccess: { rejectedSpans: "2" } } : {};
    response.writeHead(status, { "retry-after": retryAfter }).end(JSON.stringify(answer));
  });
  await recorded(() => {}, { otel: { endpoint: server.origin } });
  expect(server.hits("/v1/traces")).toHaveLength(statuses.length);
  expect(write.mock.calls.flat()).toEqual(warning ? [expect.stringContaining(warning)] : []);
});
