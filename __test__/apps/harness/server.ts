// An application's server process, on loopback and in a temporary folder.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, realpath, rm } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { vi } from "vitest";

export interface ServerOptions {
  /** The folder under `projects/` that the temporary folder starts as a copy of. */
  project: string;
  /** Commands that run to their end before the server starts. */
  prepare?: string[][];
  command(port: number): string[];
  /** A path that answers 200 once the server is ready. */
  readyPath: string;
}

export class AppServer implements AsyncDisposable {
  #child?: ChildProcess;

  private constructor(
    readonly folder: string,
    readonly port: number,
  ) {}

  static async start({ project, prepare = [], command, readyPath }: ServerOptions): Promise<AppServer> {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "followspot-test-")));
    const server = new AppServer(folder, await freePort());
    try {
      await cp(new URL(`../projects/${project}`, import.meta.url), folder, { recursive: true });
      for (const step of prepare) await server.run(step);
      await server.#listen(command(server.port), readyPath);
      return server;
    } catch (error) {
      await server[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Runs a command in the application's folder, and returns what it printed. */
  async run([program, ...args]: string[]): Promise<string> {
    return (await promisify(execFile)(program!, args, this.#processOptions)).stdout;
  }

  /** Calls the application directly, without the browser. */
  fetch(path: string, init?: RequestInit): Promise<Response> {
    return fetch(`http://127.0.0.1:${this.port}${path}`, init);
  }

  async json(path: string): Promise<any> {
    return (await this.fetch(path, { headers: { accept: "application/json" } })).json();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const child = this.#child;
    if (child?.pid && child.exitCode === null && child.signalCode === null) {
      // SIGTERM first, so that the server ends its own children, such as kernels and shells.
      child.kill("SIGTERM");
      const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
      await once(child, "exit");
      clearTimeout(timer);
    }
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  /** The application gets none of the user's settings, keys or proxies. */
  get #processOptions() {
    return { cwd: this.folder, env: { PATH: process.env.PATH, HOME: this.folder, LANG: "C.UTF-8" } };
  }

  async #listen([program, ...args]: string[], readyPath: string): Promise<void> {
    const child = spawn(program!, args, { ...this.#processOptions, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
    await once(child, "spawn");
    const ready = async () => child.exitCode !== null || (await this.fetch(readyPath).catch(() => null))?.ok;
    const settled = await vi.waitUntil(ready, { timeout: 90_000, interval: 100 }).catch(() => false);
    if (!settled || child.exitCode !== null) throw new Error(`The application did not start:\n${log}`);
  }
}

async function freePort(): Promise<number> {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
