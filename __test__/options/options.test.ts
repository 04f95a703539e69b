import { SpanStatusCode } from "@opentelemetry/api";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { vi } from "vitest";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { functionCall } from "../../lib/testing/calls.js";
import { pngSize, TELL, told } from "../support/events.js";
import { offering } from "../support/grants.js";
import { describe, expect, test, toolsOf } from "../support/index.js";
import { rewritingRelay } from "../support/rewriting-relay.js";
import { RunningBrowser } from "../support/running-browser.js";

/** Calls a member through the SDK, and gives the call's id and the image part of its answer. */
async function execute(driver, member, args = {}) {
  const toolset = createBrowserToolset(driver);
  const call = functionCall(`browser_${member}`, args, toolset.tools());
  return { id: call.call_id, image: (await toolset.execute(call)).output[1] as any };
}

describe("dialogs", () => {
  const page = `${TELL}<button onclick="tell(confirm('Delete it?'), String(prompt('Name?', 'Ann')))">Delete</button>`;
  const cases: [string, any, string, string[]][] = [
    ["dismisses by default", undefined, "false null", ["confirm", "prompt"]],
    ["accepts", "accept", "true Ann", []],
    [
      "asks a callback",
      async ({ kind, message, defaultValue }) =>
        kind === "prompt" ? `${defaultValue}e` : message === "Delete it?",
      "true Anne",
      [],
    ],
    ["dismisses what a callback declines", ({ kind }) => kind === "prompt", "false Ann", ["confirm"]],
    [
      "dismisses when a callback throws",
      () => Promise.reject(new Error("no")),
      "false null",
      ["confirm", "prompt"],
    ],
  ];

  test.for(cases)("%s", async ([, dialogs, answers, dismissed], { isolated, server }) => {
    const tools = await isolated({ dialogs });
    await tools.ok("navigate", { url: server.page(page) });
    const { text, state } = await tools.call("click", { target: await tools.ref("Delete") });

    expect(told(server)).toEqual([answers]);
    expect(text).toContain(`confirm dialog was ${dismissed.includes("confirm") ? "dismissed" : "accepted"}`);
    expect(
      state!.observation!.changes.flatMap((change) =>
        change.type === "dialog_dismissed" ? change.kind : [],
      ),
    ).toEqual(dismissed);
  });

  test("a callback that never answers ends the call, and the dialog is then dismissed", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({ dialogs: () => new Promise(() => {}), timeouts: { action: 1500 } });
    await tools.ok("navigate", {
      url: server.page(`${TELL}<button onclick="tell(confirm())">Delete</button>`),
    });
    expect(await tools.ok("click", { target: await tools.ref("Delete") })).toContain("dialog is open");
    await expect.poll(() => told(server)).toEqual(["false"]);
  });
});

describe("screenshot", () => {
  const noise = `<body style="background:conic-gradient(red,blue,lime,red);height:700px">${"Some words. ".repeat(300)}`;

  test("is a PNG in full detail by default, and a zoom is twice its region", async ({ driver }) => {
    const { image } = await execute(driver, "screenshot");
    expect([image.detail, pngSize(image.image_url)]).toEqual(["original", [1280, 720]]);
    expect(pngSize((await execute(driver, "zoom", { region: [10, 10, 110, 60] })).image.image_url)).toEqual([
      200, 100,
    ]);
  });

  test.for([
    ["jpeg", "JFIF"],
    ["webp", "WEBP"],
  ] as const)("encodes %s at a quality", async ([format, magic], { isolated, server }) => {
    const sizes: number[] = [];
    for (const quality of [5, 95]) {
      const tools = await isolated({
        viewport: { width: 400, height: 300 },
        screenshot: { format, quality },
      });
      await tools.ok("navigate", { url: server.page(noise) });
      const bytes = Buffer.from(
        (await tools.call("screenshot")).image!.replace(`data:image/${format};base64,`, ""),
        "base64",
      );
      expect(bytes.toString("latin1", 0, 12)).toContain(magic);
      sizes.push(bytes.length);
    }
    expect(sizes[0]! * 2).toBeLessThan(sizes[1]!);
  });

  test("an upload's id replaces the bytes, and each is released on close", async ({ isolated }) => {
    const [stored, released]: string[][] = [[], []];
    const upload = (bytes, type) =>
      `file-${stored!.push(`${type} ${Buffer.from(bytes).toString("latin1", 1, 4)}`)}`;
    const { driver } = await isolated({
      screenshot: {
        detail: "low",
        zoomDetail: "high",
        cacheBreakpoint: true,
        upload,
        release: (id) => released!.push(id),
      },
    });

    expect((await execute(driver, "screenshot")).image).toEqual({
      type: "input_image",
      detail: "low",
      file_id: "file-1",
      prompt_cache_breakpoint: { mode: "explicit" },
    });
    expect((await execute(driver, "zoom", { region: [0, 0, 9, 9] })).image).toMatchObject({
      detail: "high",
      file_id: "file-2",
    });
    expect([stored, released]).toEqual([["image/png PNG", "image/png PNG"], []]);
    await driver.close();
    expect(released).toEqual(["file-1", "file-2"]);
  });

  test("a failed upload is an error that keeps its cause from the model", async ({ isolated }) => {
    const tools = await isolated({
      screenshot: { upload: () => Promise.reject(new Error("key sk-1 is bad")) },
    });
    expect(await tools.error("screenshot")).toBe(
      "The image could not be stored. Try again, or read the page.",
    );
  });
});

test("timeouts bound a navigation, the parsing of a page and the wait for a control", async ({
  isolated,
  server,
}) => {
  const tools = await isolated({ timeouts: { navigation: 1500, loading: 50, usable: 20_000 } });
  expect(await tools.error("navigate", { url: server.route("/silent", () => {}) })).toContain(
    "did not answer in time",
  );

  const late = `${TELL}<button disabled onclick="tell('go')">Go</button><script>setTimeout(() => (document.querySelector("button").disabled = false), 1500)</script>`;
  const endless = server.route("/endless", (_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).write(late),
  );
  expect(await tools.ok("navigate", { url: endless })).toContain("Loaded");
  await tools.ok("click", { target: await tools.ref("Go") });
  expect(told(server)).toEqual(["go"]);
});

test.for([
  [{ dialogs: "ignore" }, "dialogs"],
  [{ screenshot: { quality: 50 } }, "screenshot.quality"],
  [{ screenshot: { format: "gif" } }, "screenshot.format"],
  [{ timeouts: { action: 0 } }, "timeouts.action"],
  [{ timeouts: { navigaton: 5 } }, "timeouts.navigaton"],
  [{ logging: { level: "loud" } }, "logging.level"],
  [{ logging: { onLog: true } }, "logging.onLog"],
  [{ downloads: {} }, "resolveGrant"],
  [{ tracer: {} }, "tracer"],
] as const)("%j is a TypeError that names the option", async ([options, name], { host }) => {
  await expect(host.isolated(options as any)).rejects.toMatchObject({
    name: "TypeError",
    message: expect.stringContaining(name),
  });
});

describe("logging", () => {
  test("debug has a record of each call, with nothing that was typed or granted", async ({
    isolated,
    server,
  }) => {
    const records: any[] = [];
    const uploads = { resolveGrant: (id) => Promise.reject(new Error(`no row ${id} for swordfish-77`)) };
    const secrets = { key: { value: "swordfish-77", domains: ["127.0.0.1"] } };
    const tools = await isolated(
      { uploads, secrets, logging: { level: "debug", onLog: (record) => records.push(record) } },
      offering("upload_file", "run_script"),
    );
    const { id } = await execute(tools.driver, "navigate", {
      url: server.page("<input aria-label=Town maxlength=6><input type=file>"),
    });
    await tools.error("type", { target: await tools.ref("Town"), text: "Zanzibar" });
    await tools.error("key", { keys: ["Zanzibar"] });
    await tools.error("run_script", { source: "Zanzibar", timeout_ms: 5000 });
    await tools.call("upload_file", { grant_id: "Zanzibar" });

    await expect
      .poll(() => records.map(({ level, data }) => `${level} ${data.member}`))
      .toEqual([
        "debug navigate",
        "debug find",
        "info type",
        "info key",
        "info run_script",
        "warn upload_file",
        "debug upload_file",
      ]);
    expect(records[0]).toMatchObject({
      message: "navigate succeeded",
      source: "driver",
      data: { callId: id },
      timestamp: expect.any(Number),
    });
    expect(records[5].message).toContain("no row (argument) for {{key}}");
    expect(JSON.stringify(records)).not.toMatch(/Zanzib|swordfish/);
  });

  test("the browser's own words go to the log and not to the model", async ({ server }) => {
    await using browser = await RunningBrowser.start();
    const cdpUrl = await rewritingRelay(server, browser.cdpUrl, (command) => {
      if (command.method === "Page.captureScreenshot") command.params.format = "gif";
    });
    const messages: string[] = [];
    await using driver = await FollowspotDriver.connect({
      cdpUrl,
      logging: { onLog: ({ message }) => messages.push(message) },
    });

    expect(await toolsOf(createBrowserToolset(driver)).error("screenshot")).not.toContain("format");
    await expect
      .poll(() => messages)
      .toEqual([expect.stringContaining("the browser said: Invalid image format")]);
  });

  test("by default only warnings reach stderr, after redact", async ({ isolated }) => {
    const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const edits = [
      () => null,
      () => JSON.parse("{"),
      (record) => ({ ...record, message: record.message.toUpperCase() }),
    ];
    const tools = await isolated(
      { logging: { redact: (record) => edits.shift()!(record) } },
      offering("upload_file"),
    );
    await tools.error("click", { target: "e999" });
    for (const grant_id of ["a", "b", "c"]) await tools.call("upload_file", { grant_id });

    await expect
      .poll(() => write.mock.calls)
      .toEqual([["followspot: UPLOAD_FILE DID NOT COMPLETE: THERE IS NO UPLOADS OPTION\n"]]);
    write.mockRestore();
  });
});

test("a tracer gets one span a call, with its outcome and none of its arguments", async ({
  isolated,
  server,
}) => {
  const exporter = new InMemorySpanExporter();
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer(
    "test",
  );
  const tools = await isolated({ tracer, logging: { level: "off" } }, offering("upload_file"));
  const { id } = await execute(tools.driver, "navigate", { url: server.page("Hi") });
  await tools.error("click", { target: "e999" });
  await tools.call("upload_file", { grant_id: "g" });
  const cancel = new AbortController();
  const waiting = tools.call("navigate", { url: server.route("/silent", () => {}) }, cancel);
  await server.waitForRequest("/silent");
  cancel.abort();
  await expect(waiting).rejects.toThrow("aborted");

  const spans = exporter.getFinishedSpans();
  expect(
    spans.map(({ name, attributes, status }) => [name, attributes["browser.outcome"], status.code]),
  ).toEqual([
    ["browser.navigate", "ok", SpanStatusCode.UNSET],
    ["browser.click", "BrowserError", SpanStatusCode.ERROR],
    ["browser.upload_file", "refused", SpanStatusCode.ERROR],
    ["browser.navigate", "cancelled", SpanStatusCode.UNSET],
  ]);
  expect(spans[0]!.attributes).toEqual({
    "browser.member": "navigate",
    "browser.outcome": "ok",
    "browser.tab_id": "t1",
    "browser.duration_ms": expect.any(Number),
    "openai.call_id": id,
  });
});
