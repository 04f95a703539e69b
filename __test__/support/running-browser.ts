import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { native } from "../../lib/core/native.js";

/** Keeps a browser that a test starts by hand from calling any host but loopback. */
export const QUIET_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
];

/** The browser that `launch` would pick. */
export const browserPath = (): string => native().findBrowser();

/** An external browser, with a debugging port and one tab, which no driver started. */
export class RunningBrowser implements AsyncDisposable {
  private constructor(
    readonly child: ChildProcess,
    readonly profile: string,
    /** Its `ws://` URL. */
    readonly cdpUrl: string,
  ) {}

  static async start(url = "about:blank"): Promise<RunningBrowser> {
    const profile = await mkdtemp(join(tmpdir(), "followspot-test-"));
    const flags = [
      "--headless",
      "--remote-debugging-port=0",
      "--disable-popup-blocking",
      `--user-data-dir=${profile}`,
    ];
    if (process.getuid?.() === 0) flags.push("--no-sandbox");
    // The pipe is unused: it ends the browser if the test's process dies.
    if (process.platform !== "win32") flags.push("--remote-debugging-pipe");
    const child = spawn(browserPath(), [...QUIET_FLAGS, ...flags, url], {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: true,
      env: { ...process.env, TMPDIR: profile },
    });
    for await (const line of createInterface(child.stderr!)) {
      const cdpUrl = /^DevTools listening on (\S+)/.exec(line)?.[1];
      if (!cdpUrl) continue;
      setImmediate(() => child.stderr!.resume());
      return new RunningBrowser(child, profile, cdpUrl);
    }
    throw new Error("The browser ended before it listened.");
  }

  get port(): number {
    return Number(new URL(this.cdpUrl).port);
  }

  /** The `http://` URL of its debugging port. */
  get httpUrl(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The URLs of its tabs, as it reports them. */
  async tabs(): Promise<string[]> {
    const targets = (await (await fetch(`${this.httpUrl}/json/list`)).json()) as {
      type: string;
      url: string;
    }[];
    return targets.filter(({ type }) => type === "page").map(({ url }) => url);
  }

  /** Opens a tab as its owner would. */
  async open(url: string): Promise<void> {
    await fetch(`${this.httpUrl}/json/new?${encodeURIComponent(url)}`, { method: "PUT" });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.child.exitCode === null && this.child.signalCode === null) {
      process.kill(process.platform === "win32" ? this.child.pid! : -this.child.pid!, "SIGKILL");
      await once(this.child, "exit");
    }
    await rm(this.profile, { recursive: true, force: true, maxRetries: 10 });
  }
}
