// An answer waits for the work that its input or its navigation has started, and for no other.
import { fileOutcome, offering } from "../support/grants.js";
import { describe, expect, refIn, test } from "../support/stage.js";

const DEBOUNCED = `<p id=out></p><script>
  let timer;
  const search = (ms) => { clearTimeout(timer); timer = setTimeout(() => (out.textContent = "3 results"), ms) };
</script>`;

describe("timers", () => {
  test.for([
    ["a debounce", "search(500)"],
    ["a debounce behind a change that shows at once", "this.after('Clear'); search(500)"],
    ["a debounce made of an interval", "const id = setInterval(() => (clearInterval(id), search(0)), 300)"],
    ["a debounce and its request", "setTimeout(() => fetch('/slow').then(() => search(0)), 300)"],
  ])("typing waits for %s", async ([, handler], { stage, server }) => {
    server.route("/slow", (_, response) => setTimeout(() => response.end(), 100));
    await stage.show(`<input aria-label=Filter oninput="${handler}">${DEBOUNCED}`);
    expect(await stage.type("Filter", "m")).toContain("3 results");
  });

  test("a click and a hover wait for theirs", async ({ stage }) => {
    const page = await stage.show(`<button onclick="search(400)">Search</button>
      <button onmouseenter="setTimeout(() => this.after('Opens the manual'), 600)">Help</button>${DEBOUNCED}`);
    expect(await stage.click("Search")).toContain("3 results");
    expect(await stage.ok("hover", { target: refIn(page, "Help") })).toContain("Opens the manual");
  });

  test("a message is reported before its timer removes it", async ({ stage }) => {
    await stage.show(
      `<button onclick="out.append('Copied'); setTimeout(() => out.remove(), 900)">Copy</button><p id=out>`,
    );
    expect(await stage.click("Copy")).toContain("Copied");
  });

  test.for([
    ["an interval", "setInterval(tick, 50)"],
    ["a clock", "(function next() { tick(); setTimeout(next, 50 + Math.random() * 20) })()"],
    ["a loop", "(async () => { for (;;) tick(), await sleep(50 + Math.random() * 20) })()"],
    ["a poller", "(async () => { for (;;) await fetch('/poll'), tick(), await sleep(50) })()"],
    ["polls that overlap", "setInterval(() => fetch('/poll?_=' + Date.now()).then(tick), 50)"],
  ])("%s is not waited for", async ([, script], { stage, server }) => {
    server.route("/poll", (_, response) => setTimeout(() => response.end(), 80));
    // The marker is too far off to be waited for itself, and shows only in an answer that came late.
    await stage.show(`<h1>Orders</h1><button onclick="setTimeout(() => this.after('Late'), 1800)">Idle</button><script>
      const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
      const tick = () => hits.push(0);
      ${script}</script>`);
    await expect.poll(() => stage.state("hits.length")).toBeGreaterThan(3);
    expect(await stage.click("Idle")).not.toMatch(/Late|still waiting/);
  });

  test("a click's own request is waited for, though the page also polls that URL", async ({
    stage,
    server,
  }) => {
    server.route("/poll", (_, response) => setTimeout(() => response.end(), 250));
    await stage.show(`<button onclick="fetch('/poll', { cache: 'no-store' }).then(() => this.after('Fresh'))">Refresh</button>
      <script>for (const _ of "1234") fetch("/poll", { cache: "no-store" })</script>`);
    expect(await stage.click("Refresh")).toContain("Fresh");
  });
});

test("a worker's script is no pending request", async ({ stage, server }) => {
  server.route("/worker.js", { headers: { "content-type": "text/javascript" }, body: "postMessage(1)" });
  await stage.show(
    `<button onclick="new Worker('/worker.js').onmessage = () => hits.push(1)">Start</button>`,
  );
  expect(await stage.click("Start")).not.toContain("still waiting");
  await expect.poll(() => stage.state("hits")).toEqual([1]);
});

describe("an application that is starting", () => {
  const app = (shell: string) => `<div id=root>${shell}</div><script>(async () => {
    await fetch("/slow");
    ${shell.includes("nav") ? "" : `await new Promise((done) => setTimeout(done, 150)); await fetch("/slow");`}
    root.innerHTML = "<button>Start</button>";
  })()</script>`;

  test.for([
    ["nothing", ""],
    ["a loading message", "Loading…"],
    ["a progress bar", "<h1>Orders</h1><div role=progressbar style='height: 4px'></div>"],
    ["only its navigation", "<nav><a href=/>Home</a></nav>"],
  ])("and shows %s is waited for", async ([, shell], { stage, server }) => {
    server.route("/slow", (_, response) => setTimeout(() => response.end(), 150));
    const answer = await stage.show(app(shell!));
    expect(answer).toContain('button "Start"');
    expect(answer).not.toContain("still loading");
  });

  test("behind a link is waited for", async ({ stage, server }) => {
    server.route("/slow", (_, response) => setTimeout(() => response.end(), 150));
    await stage.show(`<a href="${server.page(app(""))}">Open</a>`);
    expect(await stage.click("Open")).toContain('button "Start"');
  });

  test("and takes too long is said to be still loading", async ({ isolated, server }) => {
    server.route("/slow", () => {});
    const tools = await isolated({ timeouts: { loading: 300 } });
    expect(await tools.ok("navigate", { url: server.page(app("")) })).toContain("still loading");
    expect(await tools.ok("navigate", { url: server.page("") })).not.toContain("loading");
  });
});

test("an upload's changes come with the next answer, once", async ({ isolated, server }) => {
  const uploads = { resolveGrant: () => ({ name: "stock.csv", buffer: Buffer.from("Basil") }) };
  const tools = await isolated({ uploads }, offering("upload_file"));
  const url =
    server.page(`<input type=file onchange="files[0].text().then((text) => out.append('Imported ' + text))">
    <p id=out></p>`);
  await tools.ok("navigate", { url });
  expect(await fileOutcome(tools, "upload_file", "g1")).toBe("completed/completed");
  expect(await tools.ok("key", { keys: ["Shift"] })).toMatch(/upload[^]*Imported Basil/);
  expect(await tools.ok("key", { keys: ["Shift"] })).not.toContain("Imported");
});
