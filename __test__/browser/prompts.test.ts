// No page may start a program on the host, or open a prompt of the browser's that swallows input.
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { createBrowserToolset, FollowspotDriver, webFetch } from "../../lib/index.js";
import { BUTTON, press } from "../support/pages.js";
import { test } from "../support/base.js";
import { hasXvfb, startDisplay } from "../support/display.js";
import { describe, expect, refIn, toolsOf } from "../support/index.js";
import { RunningBrowser } from "../support/running-browser.js";

const frame = (url) => `document.body.appendChild(document.createElement("iframe")).src = ${url}`;
/** Each way to reach `url`, and whether a connected browser can be kept from it too. */
const ROUTES = [
  ["a script", "location = url", true],
  ["a link", `Object.assign(document.createElement("a"), { href: url }).click()`, true],
  [
    "a form",
    `document.body.appendChild(Object.assign(document.createElement("form"), { action: url })).submit()`,
    true,
  ],
  ["a new frame", frame("url"), true],
  ["a frame's redirect", frame("redirect"), true],
  ["a popup", "open(url)", true],
  ["a redirect", "location = redirect", true],
  ["an empty popup", "open().location = url", false],
  ["a frame with no origin", frame("`data:text/html,<script>location = '${url}'<\\/script>`"), true],
];
const challenge = "new Uint8Array(16)";
const PROMPTS = [
  ["print", "print()", "to print"],
  ["a passkey", `navigator.credentials.get({ publicKey: { challenge: ${challenge} } })`, "passkey"],
  [
    "a new passkey",
    `navigator.credentials.create({ publicKey: { challenge: ${challenge}, rp: { name: "a" }, pubKeyCredParams: [],
      user: { id: ${challenge}, name: "a", displayName: "a" } } })`,
    "passkey",
  ],
  [
    "a federated sign-in",
    `navigator.credentials.get({ identity: { mode: "active", providers: [{ configURL: "/c", clientId: "a" }] } })`,
    "sign-in",
  ],
  [
    "a payment",
    `new PaymentRequest([{ supportedMethods: location.origin }], { total: { label: "a", amount: { currency: "EUR", value: "1" } } }).show()`,
    "payment",
  ],
  ["the screen", "navigator.mediaDevices.getDisplayMedia()", "screen"],
  ["a USB device", "navigator.usb.requestDevice({ filters: [] })", "device"],
  ["a serial port", "navigator.serial.requestPort()", "device"],
  ["a HID device", "navigator.hid.requestDevice({ filters: [] })", "device"],
  ["the location", "new Promise((...ends) => navigator.geolocation.getCurrentPosition(...ends))", "location"],
  ["notifications", "Notification.requestPermission()", "notifications"],
  ["the camera", "navigator.mediaDevices.getUserMedia({ video: true })", "camera"],
  ["the clipboard", "navigator.clipboard.readText()", "clipboard"],
  ["fonts", "queryLocalFonts()", ""],
  ["MIDI", "navigator.requestMIDIAccess({ sysex: true })", ""],
  ["a file to save", "showSaveFilePicker()", "file"],
  ["a folder", "showDirectoryPicker()", "for a folder"],
  ["the full screen", "document.documentElement.requestFullscreen()", ""],
];

describe.runIf(process.platform === "linux").each(["headless", "headed", "connected"])("%s", (mode) => {
  if (mode === "headed" && !hasXvfb && !process.env.CI) return test.skip("needs Xvfb");
  let folder, display, running, host;
  const started = () => readFile(join(folder, "started"), "utf8");

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), "followspot-test-"));
    await writeFile(join(folder, "started"), "");
    for (const name of ["xdg-email", "xdg-open", "xdg-settings"]) {
      await writeFile(join(folder, name), `#!/bin/sh\necho ${name} "$@" >> ${folder}/started`, {
        mode: 0o755,
      });
    }
    vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
    if (mode === "headed") vi.stubEnv("DISPLAY", (display = await startDisplay()).name);
    if (mode === "connected") running = await RunningBrowser.start();
    host = await (running
      ? FollowspotDriver.connect({ cdpUrl: running.cdpUrl })
      : FollowspotDriver.launch({ headless: mode === "headless" }));
  });
  afterAll(async () => {
    await host.close();
    await running?.[Symbol.asyncDispose]();
    display?.stop();
    vi.unstubAllEnvs();
    await rm(folder, { recursive: true });
  });

  /** Clicks a button that runs `code`. The model must get `note`, and the tab must take another click. */
  async function trigger(tools, server, code, note) {
    const page = `${BUTTON}<button id=go>Go</button><script>go.onclick = async () => {
      ${code} }</script>`;
    await tools.ok("navigate", { url: server.cross(server.page(page)) });
    let told = await tools.ok("click", { target: await tools.ref("Go button") });
    await expect.poll(async () => (told += (await tools.call("get_page_text")).text)).toContain(note);
    await tools.ok("switch_tab", { tab_id: "t1" });
    await press(tools, server);
  }

  test.for(ROUTES.filter(([, , always]) => always || mode !== "connected"))(
    "no program is started by %s",
    async ([, code], { server }) => {
      await writeFile(join(folder, "started"), "");
      await using driver = await host.isolated();
      const tools = toolsOf(createBrowserToolset(driver));
      for (const url of ["mailto:a@example.test?body=private", "app://open"]) {
        const redirect = server.route("/redirect", { status: 302, headers: { location: url } });
        const run = `((url, redirect) => { ${code} })("${url}", "${redirect}")`;
        await trigger(tools, server, run, "would start another program");
      }
      expect(await started()).toBe("");
    },
  );

  test("no program is started by a fetched page", async ({ server }) => {
    await writeFile(join(folder, "started"), "");
    const url = server.page(`<p>Article</p><iframe src="mailto:a@example.test"></iframe>`);
    const page = await webFetch({ url, extractText: false }, { driver: host, allowPrivateNetwork: true });
    expect(page).toMatchObject({ content: expect.stringContaining("Article") });
    expect(await started()).toBe("");
  });

  test("each prompt is answered or named, and the tab stays usable", async ({ server }) => {
    await using driver = await host.isolated();
    const tools = toolsOf(createBrowserToolset(driver));
    const page = PROMPTS.map(
      ([, code], index) => `<button id=b${index}>Go ${index}</button><script>b${index}.onclick = async () => {
        try { await (${code}) } catch {} fetch("/answered/${index}") }</script>`,
    );
    const read = await tools.ok("navigate", { url: server.cross(server.page(BUTTON + page.join(""))) });
    for (const [index, [name, , note]] of PROMPTS.entries()) {
      let told = await tools.ok("click", { target: refIn(read, `"Go ${index}"`) });
      // On a connected browser, a permission prompt stays open.
      if (mode !== "connected") await server.waitForRequest(`/answered/${index}`);
      const next = async () => (told += await tools.ok("click", { target: refIn(read, "Press") }));
      const pressed = server.hits("/pressed").length;
      await expect.poll(next, { message: name }).toContain(note);
      expect(server.hits("/pressed").length, name).toBeGreaterThan(pressed);
    }
  });

  test.for([`fetch("/login")`, frame(`"/login"`)])(
    "a click closes the login prompt of %s",
    async (code, { server }) => {
      server.route("/login", { status: 401, headers: { "www-authenticate": "Basic" }, body: "Who are you?" });
      await using driver = await host.isolated({ timeouts: { loading: 500 } });
      const tools = toolsOf(createBrowserToolset(driver));
      await tools.ok("navigate", { url: server.page(`${BUTTON}<script>${code}</script>`) });
      await server.waitForRequest("/login");
      // The prompt opens a moment after the answer.
      let clicks = 0;
      const target = await tools.ref("Press button");
      // With a window, the prompt is not always shown.
      const isDone = (answer) => answer.includes("HTTP login") || (mode === "headed" && clicks > 3);
      await expect.poll(() => (clicks++, tools.ok("click", { target }))).toSatisfy(isDone);
      expect(server.hits("/pressed")).toHaveLength(clicks);
    },
  );

  test("a page that wants an HTTP login can be read and left", async ({ server }) => {
    await using driver = await host.isolated();
    const tools = toolsOf(createBrowserToolset(driver));
    const url = server.route("/login", {
      status: 401,
      headers: { "www-authenticate": "Basic" },
      body: "Who?",
    });
    expect((await tools.call("navigate", { url })).text).toContain("HTTP login");
    await tools.ok("navigate", { url: server.page(BUTTON) });
    await press(tools, server);
  });
});
