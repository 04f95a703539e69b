import { EventEmitter, on, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { buffer } from "node:stream/consumers";

/** A request that reached the server. */
export interface Seen {
  method: string;
  /** The Host header, which tells the two sites apart. */
  host: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Answers a request, whose body has been read into `seen`. One that never ends the response hangs it. */
export type Handler = (request: IncomingMessage, response: ServerResponse, seen: Seen) => unknown;

/** A fixed answer. A string is an HTML page. */
export type Reply =
  string | { status?: number; headers?: Record<string, string>; body?: string | Uint8Array };

/** A loopback server that is two sites at once: 127.0.0.1 and localhost. */
export class FixtureServer implements AsyncDisposable {
  /** Every request so far, WebSocket handshakes included, but not the browser's own for a favicon. */
  readonly requests: Seen[] = [];
  /** TCP connections accepted, whether or not they sent anything. */
  connections = 0;
  /** For listening to `upgrade`, as `new WebSocketServer({ server: server.http })` does. */
  readonly http = createServer((request, response) => void this.#serve(request, response));
  readonly #routes = new Map<string, Reply | Handler>();
  readonly #sockets = new Set<Socket>();
  readonly #events = new EventEmitter();
  #pages = 0;
  port = 0;
  /** Answers the paths that have no route. */
  fallback: Reply | Handler = { status: 404, body: "Not found" };

  static async start(): Promise<FixtureServer> {
    const server = new FixtureServer();
    server.http.on("connection", (socket) => {
      server.connections += 1;
      server.#sockets.add(socket.on("close", () => server.#sockets.delete(socket)));
    });
    server.http.on("upgrade", (request, socket) => {
      server.#log(request, "");
      if (server.http.listenerCount("upgrade") === 1) socket.destroy();
    });
    await once(server.http.listen(0, "127.0.0.1"), "listening");
    server.port = (server.http.address() as AddressInfo).port;
    return server;
  }

  get origin(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The same server as another site, so that its frames get a process of their own. */
  get crossOrigin(): string {
    return `http://localhost:${this.port}`;
  }

  url(path: string): string {
    return this.origin + path;
  }

  /** A path, or one of this server's URLs, on the other site. */
  cross(pathOrUrl: string): string {
    return this.crossOrigin + pathOrUrl.replace(this.origin, "");
  }

  /** Serves `path`, whatever the query or method, and returns its URL. */
  route(path: string, reply: Reply | Handler): string {
    this.#routes.set(path, reply);
    return this.url(path);
  }

  /** Serves HTML at a new path and returns its URL. */
  page(html: string): string {
    return this.route(`/page-${++this.#pages}`, html);
  }

  /** The requests so far for one path. */
  hits(path: string): Seen[] {
    return this.requests.filter((seen) => seen.path === path);
  }

  /** The first request that matches, whether it has arrived already or is still to come. */
  async waitForRequest(wanted: string | ((seen: Seen) => boolean)): Promise<Seen> {
    const matches = typeof wanted === "string" ? (seen: Seen) => seen.path === wanted : wanted;
    const earlier = this.requests.find(matches);
    if (earlier) return earlier;
    for await (const [seen] of on(this.#events, "request")) if (matches(seen)) return seen;
    throw new Error("The server stopped.");
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.http.close(resolve));
    for (const socket of this.#sockets) socket.destroy();
    await closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #log({ method = "GET", url, headers }: IncomingMessage, body: string): Seen {
    const { pathname: path, searchParams: query } = new URL(url?.startsWith("/") ? this.url(url) : `${url}`);
    const seen = { method, host: headers.host ?? "", path, query, headers, body };
    if (path !== "/favicon.ico") {
      this.requests.push(seen);
      this.#events.emit("request", seen);
    }
    return seen;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // A browser that navigates away abandons its uploads.
    const seen = this.#log(request, String(await buffer(request).catch(() => "")));
    const reply = this.#routes.get(seen.path) ?? this.fallback;
    if (typeof reply === "function") return void (await reply(request, response, seen));
    const {
      status = 200,
      headers = {},
      body,
    } = typeof reply === "string" ? { body: standards(reply) } : reply;
    response.setHeader("content-type", "text/html; charset=utf-8").writeHead(status, headers).end(body);
  }
}

/** Without a doctype a page is laid out in quirks mode, as few real ones are. */
function standards(html: string): string {
  return /^\s*<!doctype/i.test(html) ? html : `<!doctype html>${html}`;
}
