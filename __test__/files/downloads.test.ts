import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { fileOutcome, offering } from "../support/grants.js";
import { expect, test, toolsOf } from "../support/index.js";
import { rewritingRelay } from "../support/rewriting-relay.js";
import { RunningBrowser } from "../support/running-browser.js";

const DOWNLOADING = offering("download_file");
const DONE = "completed/completed";
const REFUSED = "refused/none";
const SAVE = `<script>function save(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}</script>`;
const logging = { level: "off" } as const;
const download = (tools, id) => fileOutcome(tools, "download_file", id);
const attachment = (name) => ({ "content-disposition": `attachment; filename="${name}"` });
const notices = (driver) => driver.state().observation.changes.flatMap((change) => change.status ?? []);

/** An application whose grant `any` takes whatever comes, and whose grant `x.txt` takes a file of that name. */
function inbox(dir: string, more = {}) {
  const files: any[] = [];
  const deliver = async (file) => files.push({ ...file, data: await readFile(file.path) });
  const resolveGrant = (id) =>
    id === "unknown" ? null : { accept: ({ name }) => id.startsWith("any") || name === id, deliver };
  return { files, options: { downloads: { dir, resolveGrant, ...more }, logging } };
}

/** The files in the quarantines under `dir`. */
async function held(dir: string) {
  return (await readdir(dir, { recursive: true })).filter((path) => /[/\\]d[/\\]/.test(path));
}

test("a download reaches the application only through deliver, once a grant", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp);
  const tools = await isolated(options, DOWNLOADING);
  server.route("/export", { headers: attachment("report.csv"), body: "a,b" });
  await tools.ok("navigate", { url: server.page("<a href=/export>Export</a>") });
  await tools.ok("click", { target: await tools.ref("Export") });

  expect(await download(tools, "unknown")).toBe(REFUSED);
  expect(await download(tools, "other.csv")).toBe(REFUSED);
  expect(files).toEqual([]);
  expect(await download(tools, "any")).toBe(DONE);
  expect(files).toMatchObject([
    { name: "report.csv", origin: server.origin, bytes: 3, tabId: "t1", data: Buffer.from("a,b") },
  ]);
  expect(existsSync(files[0].path)).toBe(false);
  expect(notices(tools.driver)).toEqual(["started", "completed"]);
  if (process.platform !== "win32")
    expect((await stat(dirname(dirname(files[0].path)))).mode & 0o077).toBe(0);

  await tools.ok("click", { target: await tools.ref("Export") });
  await expect.poll(() => notices(tools.driver)).toHaveLength(4);
  expect(await download(tools, "any")).toBe(REFUSED);
  expect(await held(tmp)).toHaveLength(1);
  await tools.driver.close();
  expect(await readdir(tmp)).toEqual([]);
});

test("blobs, frames, popups and addresses download; a background request does not", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp);
  const tools = await isolated(options, DOWNLOADING);
  server.route("/doc.pdf", { headers: { "content-type": "application/pdf" }, body: "%PDF" });
  server.route("/popup", { headers: attachment("popup.txt"), body: "3" });
  const frame = server.cross(server.page(`${SAVE}<button onclick="save('framed.txt', '2')">Framed</button>`));
  const url = server.page(`${SAVE}<button onclick="fetch('/doc.pdf')">Prefetch</button>
    <button onclick="save('../../.x/$(id).txt', '1')">Blob</button><iframe src="${frame}"></iframe>
    <a href=/popup target=_blank>Popup</a>`);
  await tools.ok("navigate", { url });
  await tools.ok("click", { target: await tools.ref("Prefetch") });
  expect(await download(tools, "any Blob")).toBe(REFUSED);

  for (const name of ["Blob", "Framed", "Popup"]) {
    await tools.ok("click", { target: await tools.ref(name) });
    expect(await download(tools, `any ${name}`), name).toBe(DONE);
  }
  const direct = server.route("/direct", { headers: attachment("direct.txt"), body: "4" });
  expect(await tools.ok("navigate", { url: direct })).toContain("download");
  expect(await download(tools, "direct.txt")).toBe(DONE);

  expect(files.map(({ data }) => `${data}`)).toEqual(["1", "2", "3", "4"]);
  expect(files[0].name).toMatch(/^[^./\\][^/\\]*\$\(id\)\.txt$/);
  expect(files[1].origin).toBe(server.crossOrigin);
});

test.for(["application/pdf", "text/plain"])(
  "a blob of %s that opens in a tab can be saved",
  async (type, { isolated, server, tmp }) => {
    const { files, options } = inbox(tmp);
    const tools = await isolated(options, DOWNLOADING);
    const open = `window.open(window.URL.createObjectURL(new Blob(['%PDF-1.4 invoice'], { type: '${type}' })))`;
    await tools.ok("navigate", { url: server.page(`<button onclick="${open}">Invoice</button>`) });
    await tools.ok("click", { target: await tools.ref("Invoice") });

    expect(await download(tools, "any")).toBe(DONE);
    expect(`${files[0].data}`).toBe("%PDF-1.4 invoice");
  },
);

test("a transfer under way is waited for, and goes before an older file", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp);
  let finish = () => {};
  const resolveGrant = (id) => (setTimeout(finish, 50), options.downloads.resolveGrant(id));
  const tools = await isolated({ downloads: { dir: tmp, resolveGrant } }, DOWNLOADING);
  await tools.ok("navigate", { url: server.route("/old", { headers: attachment("old.txt"), body: "old" }) });
  const url = server.route("/new", (_, response) => {
    response.writeHead(200, { ...attachment("new.zip"), "content-type": "application/zip" }).write("ne");
    finish = () => response.end("w");
  });
  await tools.ok("navigate", { url });

  expect(await download(tools, "any")).toBe(DONE);
  expect(`${files[0].data}`).toBe("new");
});

test("a file that the last action has yet to start goes before an older one", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp);
  const tools = await isolated(options, offering("download_file", "run_script"));
  await tools.ok("navigate", { url: server.page(`${SAVE}<script>save("old.txt", "old")</script>`) });
  await expect.poll(() => notices(tools.driver)).toContain("completed");
  await tools.ok("run_script", { source: "setTimeout(save, 100, 'new.txt', 'new')", timeout_ms: 5000 });

  expect([await download(tools, "any 1"), await download(tools, "any 2")]).toEqual([DONE, DONE]);
  expect(files.map(({ name }) => name)).toEqual(["new.txt", "old.txt"]);
});

test("a transfer that stalls, breaks or is too large is never delivered", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp, { maxBytes: 1000 });
  const tools = await isolated({ ...options, timeouts: { downloadWait: 100 } }, DOWNLOADING);
  const headers = { ...attachment("a.zip"), "content-type": "application/zip" };
  const cases = {
    blocked: { headers, body: "x".repeat(1001) },
    failed: (_, response) =>
      response.writeHead(200, { ...headers, "content-length": 900 }).write("x", () => response.socket.end()),
    started: (_, response) => response.writeHead(200, headers).write("x"),
  };
  for (const [status, reply] of Object.entries(cases)) {
    await tools.ok("navigate", { url: server.route(`/${status}`, reply) });
    await expect.poll(() => notices(tools.driver).at(-1)).toBe(status);
    expect(await download(tools, "any"), status).toBe(REFUSED);
  }
  expect(files).toEqual([]);
  await tools.driver.close();
  expect(await readdir(tmp)).toEqual([]);
});

test("a deliver that throws leaves the outcome unknown, and the grant spent for uploads too", async ({
  isolated,
  server,
  tmp,
}) => {
  const grant = { accept: () => true, deliver: () => Promise.reject(new Error("disk full")) };
  const uploads = { resolveGrant: () => ({ name: "a", buffer: Buffer.from("a") }) };
  const tools = await isolated(
    { downloads: { dir: tmp, resolveGrant: () => grant }, uploads, logging },
    offering("download_file", "upload_file"),
  );
  await tools.ok("navigate", {
    url: server.page(`${SAVE}<input type=file><button onclick="save('a', 'a')">Save</button>`),
  });
  await tools.ok("click", { target: await tools.ref("Save") });

  expect(await download(tools, "g")).toBe("unknown/unknown");
  expect(await held(tmp)).toEqual([]);
  expect(await fileOutcome(tools, "upload_file", "g")).toBe(REFUSED);
  expect(await fileOutcome(tools, "upload_file", "h")).toBe(DONE);
});

test("without the option a download is blocked, and a neighbour's grant does not get it", async ({
  isolated,
  server,
  tmp,
}) => {
  const [tools, neighbour] = [
    await isolated({ logging }, DOWNLOADING),
    await isolated(inbox(tmp).options, DOWNLOADING),
  ];
  await tools.ok("navigate", { url: server.route("/a", { headers: attachment("a.txt"), body: "a" }) });

  await expect.poll(() => notices(tools.driver)).toEqual(["blocked"]);
  expect(await download(tools, "any")).toBe(REFUSED);
  expect(await download(neighbour, "any")).toBe(REFUSED);
  expect(await held(tmp)).toEqual([]);
  await expect(isolated(inbox(join(tmp, "absent")).options)).rejects.toThrow("downloads.dir is not a folder");
});

test("a download cannot be led to a refused host", async ({ isolated, server, tmp }) => {
  const tools = await isolated({ ...inbox(tmp).options, allowedDomains: ["127.0.0.1"] }, DOWNLOADING);
  const file = server.route("/file", { headers: attachment("a.txt"), body: "a" });
  server.route("/moved", { status: 302, headers: { location: server.cross(file) } });
  await tools.ok("navigate", { url: server.page("<a download href=/moved>Save</a>") });
  await tools.ok("click", { target: await tools.ref("Save") });

  expect(await download(tools, "any")).toBe(REFUSED);
  expect([server.hits("/moved").length, server.hits("/file").length]).toEqual([1, 0]);
});

test("a storm of downloads keeps the quarantine bounded and the tab usable", async ({
  isolated,
  server,
  tmp,
}) => {
  const { files, options } = inbox(tmp);
  const tools = await isolated(options, DOWNLOADING);
  server.route("/one", { headers: attachment("storm.txt"), body: "x" });
  const storm =
    "for (let i = 0; i < 50; i++) document.body.append(Object.assign(document.createElement('iframe'), { hidden: true, src: '/one?' + i }))";
  await tools.ok("navigate", {
    url: server.page(
      `${SAVE}<button onclick="${storm}">Storm</button><button onclick="save('last.txt', 'last')">Save</button>`,
    ),
  });
  await tools.ok("click", { target: await tools.ref("Storm") });
  await expect.poll(() => server.hits("/one")).toHaveLength(50);
  expect(await download(tools, "none.txt")).toBe(REFUSED);

  await tools.ok("click", { target: await tools.ref("Save") });
  expect(await download(tools, "last.txt")).toBe(DONE);
  expect(`${files[0].data}`).toBe("last");
  await expect.poll(async () => (await held(tmp)).length).toBeLessThanOrEqual(32);
});

test("a connected browser with another disk hands files over, and is left with its own behaviour", async ({
  server,
  tmp,
}) => {
  await using browser = await RunningBrowser.start();
  const [ours, theirs] = [join(tmp, "ours"), join(tmp, "theirs")];
  await mkdir(ours);
  // The relay moves the download folder, so that files land where the driver does not look.
  const behaviors: string[] = [];
  const cdpUrl = await rewritingRelay(server, browser.cdpUrl, ({ method, params }) => {
    if (method === "Browser.setDownloadBehavior") behaviors.push(params.behavior);
    if (params?.downloadPath) params.downloadPath = theirs;
  });
  const { files, options } = inbox(ours);
  await using driver = await FollowspotDriver.connect({ cdpUrl, ...options });
  const tools = toolsOf(createBrowserToolset(driver, DOWNLOADING));
  const body = randomBytes(300_000);
  server.route("/big", { headers: attachment("big.bin"), body });
  await tools.ok("navigate", {
    url: server.page(`${SAVE}<a href=/big>Big</a> <button onclick="save('blob.txt', 'blöb')">Blob</button>`),
  });

  for (const name of ["Big", "Blob"]) {
    await tools.ok("click", { target: await tools.ref(name) });
    expect(await download(tools, `any ${name}`), name).toBe(DONE);
  }
  expect([files[0].data.equals(body), `${files[1].data}`]).toEqual([true, "blöb"]);
  expect(await readdir(theirs)).toHaveLength(2);
  await driver.close();
  expect(behaviors).toEqual(["allowAndName", "default"]);
  expect(await readdir(ours)).toEqual([]);
});

test.for([
  ["type", `<input aria-label=Export oninput="later()">`, { text: "a" }],
  ["set_checked", `<input type=checkbox aria-label=Export onchange="later()">`, { checked: true }],
])("a download that %s starts is waited for", async ([member, html, args], { isolated, server, tmp }) => {
  const { files, options } = inbox(tmp);
  const tools = await isolated(options, offering("download_file", "set_checked"));
  const later = `<script>later = () => setTimeout(save, 500, "late.txt", "late")</script>`;
  await tools.ok("navigate", { url: server.page(SAVE + later + html) });
  const target = await tools.ref("Export");
  // Until the wait that the navigation began is over.
  expect(await download(tools, "any-before")).toBe(REFUSED);
  await tools.ok(member, { target, ...args });
  expect(await download(tools, "any")).toBe(DONE);
  expect(files).toMatchObject([{ name: "late.txt" }]);
});
