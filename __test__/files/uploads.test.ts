import { createHash, randomBytes } from "node:crypto";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { fileOutcome, offering } from "../support/grants.js";
import { expect, test, toolsOf } from "../support/index.js";
import { RunningBrowser } from "../support/running-browser.js";

const SEND = `<script>
  const send = ({ target: { id, files: [file] } }) =>
    fetch("/got?" + new URLSearchParams({ id, name: file.name, type: file.type }), { method: "POST", body: file });
  addEventListener("change", send);
</script>`;
const UPLOADING = offering("upload_file");
const DONE = "completed/completed";
const REFUSED = "refused/none";
const logging = { level: "off" } as const;
const bytes = { resolveGrant: (id) => ({ name: `${id}.txt`, buffer: Buffer.from(id) }) };
const upload = (tools, id) => fileOutcome(tools, "upload_file", id);
const received = (server) => server.hits("/got").map(({ query, body }) => `${query.get("id")} ${body}`);

test("a path inside a root reaches the server with the form, once", async ({ isolated, server, tmp }) => {
  await writeFile(join(tmp, "cv.pdf"), "my résumé");
  const asked: string[][] = [];
  const resolveGrant = (...all) => (asked.push(all), join(tmp, "cv.pdf"));
  const tools = await isolated({ uploads: { roots: [tmp], resolveGrant }, logging }, UPLOADING);
  const form = `<form method=post enctype=multipart/form-data action=${server.route("/apply", "Thanks")}>`;
  await tools.ok("navigate", { url: server.page(`${form}<input type=file name=cv><button>Apply</button>`) });

  expect(await upload(tools, "g1")).toBe(DONE);
  expect(await upload(tools, "g1")).toBe(REFUSED);
  await tools.ok("click", { target: await tools.ref("Apply") });

  expect(server.hits("/apply")[0]?.body).toContain(
    'filename="cv.pdf"\r\nContent-Type: application/pdf\r\n\r\nmy résumé',
  );
  expect(asked).toEqual([["g1", "t1", server.origin]]);
});

test("the input that was clicked gets the file, wherever it is", async ({ isolated, server }) => {
  const tools = await isolated({ uploads: bytes, logging }, UPLOADING);
  const frame = server.cross(server.page(`${SEND}<label>Framed <input type=file id=framed></label>`));
  const made =
    "Object.assign(document.createElement('input'), { type: 'file', id: 'made', onchange: send }).click()";
  const url = server.page(`${SEND}<label>Plain <input type=file id=plain></label>
    <input type=file id=unseen hidden><button onclick="unseen.click()">Attach</button>
    <button onclick="${made}">Import</button><iframe src="${frame}"></iframe><div id=host></div>
    <script>
      const root = host.attachShadow({ mode: "closed" });
      root.innerHTML = "<label>Shadowed <input type=file id=shadowed></label>";
      root.addEventListener("change", send);
    </script>`);
  await tools.ok("navigate", { url });

  for (const name of ["Plain", "Attach", "Import", "Framed", "Shadowed"]) {
    expect(await tools.ok("click", { target: await tools.ref(name) })).toContain("upload_file");
    expect(await upload(tools, name), name).toBe(DONE);
  }
  await expect
    .poll(() => received(server))
    .toEqual(["plain Plain", "unseen Attach", "made Import", "framed Framed", "shadowed Shadowed"]);
});

test("with no click, only an unambiguous input gets it, and a miss spends nothing", async ({
  isolated,
  server,
}) => {
  const tools = await isolated({ uploads: bytes, logging }, UPLOADING);
  const frame = server.cross(server.page(`${SEND}<input type=file id=framed hidden>`));
  const cases = [
    ["<p>No input", "a", REFUSED],
    ["<input type=file disabled>", "a", REFUSED],
    ["<input type=file><input type=file>", "a", REFUSED],
    ["<input type=file hidden><input type=file id=shown>", "a", DONE],
    [`<iframe src="${frame}"></iframe>`, "b", DONE],
  ];
  for (const [html, id, outcome] of cases) {
    await tools.ok("navigate", { url: server.page(SEND + html) });
    expect(await upload(tools, id), html).toBe(outcome);
  }
  await expect.poll(() => received(server)).toEqual(["shown a", "framed b"]);
});

test("a grant that is unknown, escapes or is too large is refused, with the cause in the log", async ({
  isolated,
  server,
  tmp,
}) => {
  const root = join(tmp, "root");
  await Promise.all([mkdir(join(root, "folder"), { recursive: true }), mkdir(`${root}-too`)]);
  const files = { secret: "no", "root-too/a": "no", "root/ok": "ten bytes!", "root/big": "eleven long" };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(tmp, name), text)));
  await Promise.all([
    symlink(join(tmp, "secret"), join(root, "out")),
    symlink(tmp, join(root, "up")),
    symlink(join(root, "ok"), join(root, "in")),
  ]);
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const cases: [() => any, string][] = [
    [() => null, "is unknown"],
    [() => Promise.reject(new Error("no such row")), "no such row"],
    [() => new Promise(() => setTimeout(collectGarbage, 100)), "did not finish"],
    [() => ({ name: "a" }), "must return a path"],
    [() => join(tmp, "secret"), "outside uploads.roots"],
    [() => `${root}-too/a`, "outside uploads.roots"],
    [() => join(root, "out"), "outside uploads.roots"],
    [() => join(root, "up", "secret"), "outside uploads.roots"],
    [() => root, "outside uploads.roots"],
    [() => `${root}/../secret`, "holds .."],
    [() => join(root, "folder"), "not a regular file"],
    [() => join(root, "absent"), "cannot be read"],
    [() => join(root, "big"), "over uploads.maxBytes"],
    [() => ({ name: "a", buffer: new Uint8Array(11) }), "over uploads.maxBytes"],
  ];
  const log: string[] = [];
  const tools = await isolated(
    {
      uploads: {
        roots: [root],
        maxBytes: 10,
        resolveGrant: (id) => (id === "good" ? join(root, "in") : cases[+id]![0]()),
      },
      logging: { onLog: ({ message }) => log.push(message) },
      timeouts: { action: 2000 },
    },
    UPLOADING,
  );
  await tools.ok("navigate", { url: server.page(`${SEND}<input type=file id=f>`) });

  for (const [index, [, cause]] of cases.entries()) {
    const { text } = await tools.call("upload_file", { grant_id: `${index}` });
    expect(JSON.parse(text), cause).toEqual({
      version: 1,
      status: "refused",
      effect: "none",
      cleanup: "not_started",
    });
    await expect.poll(() => log[index]).toContain(cause);
  }
  expect(await upload(tools, "good")).toBe(DONE);
  await expect.poll(() => received(server)).toEqual(["f ten bytes!"]);
});

test("without the option nothing is uploaded, and a wrong option is named", async ({ isolated, server }) => {
  const tools = await isolated({ logging }, UPLOADING);
  await tools.ok("navigate", { url: server.page(`${SEND}<input type=file>`) });
  expect(await upload(tools, "a")).toBe(REFUSED);
  expect(received(server)).toEqual([]);

  await expect(isolated({ uploads: { roots: ["."] } as any })).rejects.toThrow(/uploads.*resolveGrant/);
  await expect(isolated({ uploads: { ...bytes, roots: "." as any } })).rejects.toThrow(/uploads\.roots/);
  await expect(isolated({ uploads: { ...bytes, roots: [""] } })).rejects.toThrow("uploads.roots[0] is empty");
  await expect(isolated({ uploads: { ...bytes, maxBytes: -1 } })).rejects.toThrow(/uploads\.maxBytes/);
});

test("a connected browser gets large and empty files whole, under a name that stays text", async ({
  server,
}) => {
  await using browser = await RunningBrowser.start();
  const name = `"'); alert(1) <b>$\{x} 名.bin`;
  const buffers = { large: randomBytes(4_000_000), empty: Buffer.alloc(0) };
  const resolveGrant = (id) => ({ name, buffer: buffers[id], mimeType: "application/x-mine" });
  await using driver = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl, uploads: { resolveGrant } });
  const tools = toolsOf(createBrowserToolset(driver, UPLOADING));
  const url = server.page(`<input type=file id=f><script>f.onchange = async () => {
    const [file] = f.files, hash = new Uint8Array(await crypto.subtle.digest("SHA-1", await file.arrayBuffer()));
    fetch("/got", { method: "POST", body: [file.name, file.type, btoa(String.fromCharCode(...hash))] });
  }</script>`);
  await tools.ok("navigate", { url });

  for (const [id, buffer] of Object.entries(buffers)) {
    expect(await upload(tools, id)).toBe(DONE);
    const expected = [name, "application/x-mine", createHash("sha1").update(buffer).digest("base64")].join();
    await expect.poll(() => server.hits("/got").at(-1)?.body).toBe(expected);
  }
});
