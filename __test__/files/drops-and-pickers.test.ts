// Uploads to pages that have no file input, judged by what the server receives.
import { fileOutcome, offering } from "../support/grants.js";
import { expect, test as base, type Tools } from "../support/index.js";

const SEND = `<script>
  const send = (to, file) => fetch("/got?to=" + to + "&name=" + file.name, { method: "POST", body: file });
</script>`;
const zone = (name: string) => `<div style="height:90px" ondragover="event.preventDefault()"
  ondrop="event.preventDefault(); send('${name}', event.dataTransfer.files[0])"><p>${name} zone</p></div>`;
/** Many pages stop a stray drop from opening the file in the tab. */
const GUARD = `<script>ondragover = ondrop = (event) => event.preventDefault()</script>`;
const DONE = "completed/completed";

const test = base.extend<{ page: (html: string) => Promise<Tools> }>({
  page: ({ isolated, server }, use) =>
    use(async (html) => {
      const uploads = { resolveGrant: (id) => ({ name: `${id}.txt`, buffer: Buffer.from(id) }) };
      const tools = await isolated({ uploads, logging: { level: "off" } }, offering("upload_file"));
      await tools.ok("navigate", { url: server.page(SEND + html) });
      return tools;
    }),
});
const upload = (tools, id) => fileOutcome(tools, "upload_file", id);
const received = (server) =>
  server.hits("/got").map(({ query, body }) => `${query.get("to")} ${query.get("name")} ${body}`);

test.for([
  ["is below the fold", `<div style="height:3000px"></div>${zone("only")}${GUARD}`],
  [
    "is the whole page",
    `<p>Drop anywhere</p><script>ondragover = (event) => event.preventDefault();
      ondrop = (event) => send("only", event.dataTransfer.items[0].getAsFile())</script>`,
  ],
  [
    "appears once a file is dragged in",
    `<p>Inbox</p><div id=sheet hidden style="position:fixed;inset:0" ondragover="event.preventDefault()"
      ondrop="send('only', event.dataTransfer.files[0])"></div>
     <script>ondragenter = () => (sheet.hidden = false)</script>${GUARD}`,
  ],
])("the only drop zone gets the file when it %s", async ([, html], { page, server }) => {
  expect(await upload(await page(html!), "a")).toBe(DONE);
  await expect.poll(() => received(server)).toEqual(["only a.txt a"]);
});

test("of several drop zones, the one under the mouse gets the file", async ({ page, server }) => {
  const frame = server.cross(server.page(SEND + zone("Framed")));
  const tools = await page(`${zone("First")}${zone("Second")}<iframe src="${frame}"></iframe>${GUARD}`);
  expect(await upload(tools, "Second")).toBe("refused/none");
  for (const name of ["Second", "Framed"]) {
    await tools.ok("hover", { target: await tools.ref(`${name} zone`) });
    expect(await upload(tools, name)).toBe(DONE);
  }
  await expect.poll(() => received(server)).toEqual(["Second Second.txt Second", "Framed Framed.txt Framed"]);
});

test("a drop zone under the mouse comes before an input elsewhere", async ({ page, server }) => {
  const tools = await page(`<input type=file onchange="send('input', files[0])">${zone("Photo")}`);
  await tools.ok("click", { target: await tools.ref("Photo zone") });
  expect(await upload(tools, "a")).toBe(DONE);
  await expect.poll(() => received(server)).toEqual(["Photo a.txt a"]);
});

test("an editor that was clicked does not take the file from the only input", async ({ page, server }) => {
  const tools = await page(`<input type=file onchange="send('input', files[0])">
    <div contenteditable aria-label=Message ondragover="event.preventDefault()">Hello</div>`);
  await tools.ok("click", { target: await tools.ref("Message") });
  expect(await upload(tools, "a")).toBe(DONE);
  await expect.poll(() => received(server)).toEqual(["input a.txt a"]);
});

test("a drop that the page does not read is not called completed", async ({ page }) => {
  expect(await upload(await page(`<p>No uploads here</p>${GUARD}`), "a")).toBe("unknown/unknown");
});

test("showOpenFilePicker gets the file, and the other pickers are declined", async ({ page, server }) => {
  const tools = await page(`<button onclick="showOpenFilePicker().then(async ([handle]) =>
      send(handle instanceof FileSystemFileHandle && handle.kind, await handle.getFile()))">Open</button>
    <button onclick="showDirectoryPicker()">Folder</button><button onclick="showSaveFilePicker()">Save</button>`);
  for (const name of ["Folder", "Save"]) {
    const answer = await tools.ok("click", { target: await tools.ref(name) });
    expect(answer).toContain("declined");
    expect(answer).not.toContain("upload_file");
  }
  expect(await tools.ok("click", { target: await tools.ref("Open") })).toContain("upload_file");
  expect(await upload(tools, "a")).toBe(DONE);
  await expect.poll(() => received(server)).toEqual(["file a.txt a"]);
});
