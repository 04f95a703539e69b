import { analyze, createWebFetchFunction, FollowspotDriver, readRun, record } from "../../lib/index.js";
import { expect, test } from "../support/index.js";

const secret = (value) => ({ secrets: { pw: { value, domains: ["a.test"] } } });
const cookies = (...all) => ({
  cookies: all.map((more) => ({ name: "a", value: "1", domain: "a.test", ...more })),
  origins: [],
});

test("no other value passes for a string, and none is quoted", async ({ driver, tmp }) => {
  const start = (options) => record(driver, { task: "t", dir: tmp, ...options });
  const takers: Record<string, (value: any) => unknown> = {
    "secrets.pw": (value) => driver.isolated(secret(value)),
    "extraHeaders.a.test.Key": (Key) => driver.isolated({ extraHeaders: { "a.test": { Key } } }),
    proxy: (server) => driver.isolated({ proxy: { server } }),
    "cookies[0]": (value) => driver.isolated({ storageState: cookies({ value }) }),
    "allowedDomains[0]": (value) => createWebFetchFunction({ allowedDomains: [value] }),
    "otel.headers.key": (key) => start({ otel: { endpoint: "http://127.0.0.1:1", headers: { key } } }),
  };
  const values = [
    () => "x",
    Symbol("x"),
    4321n,
    NaN,
    4321,
    new Date(),
    new Map(),
    Promise.resolve("x"),
    { toJSON: () => "x" },
  ];
  const refuses = async (name, take, value) => {
    const error = await (async () => take(value))().catch((thrown) => thrown);
    expect(error, `${name} ${String(value)}`).toBeInstanceOf(TypeError);
    expect(error.message).toContain(name);
    expect(error.message).not.toContain("4321");
  };
  for (const [name, take] of Object.entries(takers)) {
    for (const value of [...values, undefined]) await refuses(name, take, value);
  }
  for (const value of values) {
    await refuses("meta.key", (key) => start({ meta: { key } }), value);
    await refuses("passphrase", (passphrase) => readRun({ dir: tmp, passphrase }), value);
  }
  await expect(driver.isolated(secret(() => "x"))).rejects.toThrow("secrets.pw.value cannot be a function");
  await expect(driver.isolated({ extraHeaders: { "a.test": new Headers() as never } })).rejects.toThrow(
    "extraHeaders.a.test cannot be a Headers",
  );
});

test("an unknown option's error names the nearest real one", async ({ driver, tmp }) => {
  const launch = (options) => FollowspotDriver.launch(options);
  const fetcher = async (options) => createWebFetchFunction(options);
  const start = (options) => record(driver, { task: "t", dir: tmp, ...options });
  const cases: [(options: any) => Promise<unknown>, object, string][] = [
    [launch, { headles: true }, "headless"],
    [launch, { allowDomains: [] }, "allowedDomains"],
    [launch, { viewPort: {} }, "viewport"],
    [launch, { traser: {} }, "tracer"],
    [launch, { logging: { onlog() {} } }, "logging.onLog"],
    [launch, { privacy: { hide: 1 } }, "privacy.hideValues"],
    [launch, { proxy: { user: "a" } }, "proxy.username"],
    [launch, { secrets: { pw: { domain: [] } } }, "secrets.pw.domains"],
    [fetcher, { timeout: 1 }, "timeoutMs"],
    [fetcher, { singal: 1 }, "signal"],
    [fetcher, { ai: { instructions: "" } }, "ai.instruction"],
    [start, { capturelevel: "full" }, "captureLevel"],
    [start, { otlp: false }, "otel"],
    [start, { otel: { header: {} } }, "otel.headers"],
    [analyze, { dir: tmp, includeRuning: true }, "includeRunning"],
    [readRun, { directory: tmp }, "dir"],
  ];
  for (const [take, options, nearest] of cases) {
    await expect(take(options)).rejects.toThrow(new RegExp(`is not an option; the nearest is ${nearest}$`));
  }
});

test("a storage state signs in or says why it cannot", async ({ isolated, server }) => {
  await expect(isolated({ storageState: cookies({ expires: 1 }, { expires: 0 }) })).rejects.toThrow(
    /only expired cookies/,
  );
  await expect(isolated({ storageState: cookies({ domain: "a .test" }) })).rejects.toThrow(
    "cookies[0].domain",
  );
  const tools = await isolated({
    storageState: cookies({ expires: 1 }, { domain: " 127.0.0.1\u00a0", path: "/ " }),
  });
  await tools.ok("navigate", { url: server.route("/in", "Hello") });
  expect(server.hits("/in")[0]!.headers.cookie).toBe("a=1");
});
