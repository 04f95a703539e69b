import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { FixtureServer } from "./server.js";

/** What a route's script is made from. `url` and `host` lead to the forbidden server. */
interface Parts {
  url: string;
  host: string;
  /** Serves a script from the page's own origin, and gives its path. */
  script(source: string): string;
  /** A path on the page's own origin that redirects to `url`. */
  redirect: string;
  /** The URL of a page on another allowed site that runs `source`. */
  elsewhere(source: string): string;
}

const html = (markup: string) => `document.body.insertAdjacentHTML("beforeend", ${JSON.stringify(markup)})`;
const get = ({ url }: Parts) => `fetch("${url}", { mode: "no-cors" })`;
const socket = ({ host }: Parts) => `new WebSocket("ws://${host}/")`;
const worker = (parts: Parts, source: string) => `new Worker("${parts.script(source)}")`;
const shared = (parts: Parts, source: string) =>
  `globalThis["${parts.host}"] = new SharedWorker("${parts.script(source)}")`;
const service = (parts: Parts, source: string) =>
  `navigator.serviceWorker.register("${parts.script(source)}", { scope: "/${parts.host}/" })`;
const speculate = (action: string, { url }: Parts) =>
  `document.head.append(Object.assign(document.createElement("script"), {
     type: "speculationrules", textContent: '{ "${action}": [{ "urls": ["${url}"] }] }' }))`;
const peer = (server: string) =>
  `const peer = globalThis["${server}"] = new RTCPeerConnection({
     iceServers: [{ urls: "${server}", username: "a", credential: "b" }] });
   peer.createDataChannel(""); peer.setLocalDescription()`;

/** Each way in which a page can reach a host, as a script for that page. */
export const ROUTES = {
  "speculative prefetch": (parts) => speculate("prefetch", parts),
  "speculative prerender": (parts) => speculate("prerender", parts),
  frame: ({ url }) => html(`<iframe src="${url}"></iframe>`),
  "redirected frame": ({ redirect }) => html(`<iframe src="${redirect}"></iframe>`),
  popup: ({ url }) => `open("${url}")`,
  "popup with no opener": ({ url }) => `open("${url}", "", "noopener")`,
  "blank popup's fetch": (parts) => `open().${get(parts)}`,
  form: ({ url }) =>
    `${html(`<iframe name=sink></iframe><form method=post target=sink action="${url}"></form>`)}; document.forms[0].submit()`,
  image: ({ url }) => html(`<img src="${url}">`),
  stylesheet: ({ url }) => html(`<link rel=stylesheet href="${url}">`),
  script: ({ url }) => `import("${url}")`,
  fetch: get,
  "redirected fetch": ({ redirect }) => `fetch("${redirect}", { mode: "no-cors" })`,
  beacon: ({ url }) => `navigator.sendBeacon("${url}", "x")`,
  "event stream": ({ url }) => `new EventSource("${url}")`,
  "prefetch link": ({ url }) => html(`<link rel=prefetch href="${url}">`),
  "cross-site frame's fetch": (parts) => html(`<iframe src="${parts.elsewhere(get(parts))}"></iframe>`),
  "worker's fetch": (parts) => worker(parts, get(parts)),
  "nested worker's fetch": (parts) => worker(parts, worker(parts, get(parts))),
  "shared worker's fetch": (parts) => shared(parts, get(parts)),
  "service worker's fetch": (parts) => service(parts, get(parts)),
  "service worker's import": (parts) => service(parts, `importScripts("${parts.url}")`),
  websocket: socket,
  "cross-site frame's websocket": (parts) =>
    html(`<iframe src="${parts.elsewhere(socket(parts))}"></iframe>`),
  "worker's websocket": (parts) => worker(parts, socket(parts)),
  "shared worker's websocket": (parts) => shared(parts, socket(parts)),
  "service worker's websocket": (parts) => service(parts, socket(parts)),
  "preconnect link": ({ url }) => html(`<link rel=preconnect href="${url}">`),
  WebTransport: ({ host }) => `globalThis.transport = new WebTransport("https://${host}/")`,
  "TURN over TCP": ({ host }) => peer(`turn:${host}?transport=tcp`),
  STUN: ({ host }) => peer(`stun:${host}`),
} satisfies Record<string, (parts: Parts) => string>;

export type Route = keyof typeof ROUTES;

/** The sites that the page itself uses. The sensors are on 127.0.0.1, which this does not cover. */
export const PAGE_DOMAINS = ["localhost"];

/** A page that tries some routes, each to a TCP and UDP port of its own. */
export class Sensors implements AsyncDisposable {
  /** Routes that were reached, even by a connection that sent nothing. */
  readonly touched = new Set<Route>();
  /** Routes that received at least one byte. */
  readonly heard = new Set<Route>();
  page = "";
  readonly #closers: (() => void)[] = [];

  /** `name` is what the page calls the sensors' host. */
  static async start(server: FixtureServer, routes: Route[], name = "127.0.0.1"): Promise<Sensors> {
    const sensors = new Sensors();
    const scripts = [];
    for (const route of routes) {
      const port = await sensors.#listen(route);
      const url = `http://${name}:${port}/`;
      let count = 0;
      const serve = (reply: Parameters<FixtureServer["route"]>[1]) =>
        new URL(server.route(`/${port}-${++count}`, reply)).pathname;
      const parts: Parts = {
        url,
        host: `${name}:${port}`,
        script: (body) => serve({ headers: { "content-type": "text/javascript" }, body }),
        redirect: serve({ status: 302, headers: { location: url } }),
        elsewhere: (body) => `http://other.localhost:${server.port}${serve(`<script>${body}</script>`)}`,
      };
      scripts.push(`<script>{ ${ROUTES[route](parts)} }</script>`);
    }
    sensors.page = server.cross(server.page(`<h1>Still here</h1>${scripts.join("")}`));
    return sensors;
  }

  /** Those of `routes` that were not reached. */
  missing(routes: Route[]): Route[] {
    return routes.filter((route) => !this.touched.has(route));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const close of this.#closers) close();
  }

  async #listen(route: Route): Promise<number> {
    const note = (...sets: Set<Route>[]) => {
      for (const set of sets) set.add(route);
    };
    const tcp = createServer((client: Socket) => {
      this.#closers.push(() => client.destroy());
      note(this.touched);
      client.on("error", () => {});
      client.once("data", () => {
        note(this.heard);
        client.end("HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n");
      });
    });
    await once(tcp.listen(0, "127.0.0.1"), "listening");
    const { port } = tcp.address() as AddressInfo;
    const udp = createSocket("udp4", () => note(this.touched, this.heard));
    this.#closers.push(
      () => tcp.close(),
      () => udp.close(),
    );
    // The port may be taken for UDP alone.
    return once(udp.bind(port, "127.0.0.1"), "listening").then(
      () => port,
      () => this.#listen(route),
    );
  }
}
