// A reverse proxy in front of a server. It knows, without the browser's word, when requests were unanswered.
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { pipeline } from "node:stream";

const HOST = "127.0.0.1";

export class Relay implements AsyncDisposable {
  readonly #http = createServer();
  readonly #sockets = new Set<Socket>();
  #open = 0;
  #lastAnswer = -Infinity;

  static async start(port: number): Promise<Relay> {
    const relay = new Relay();
    relay.#http.on("connection", (socket) => {
      relay.#sockets.add(socket.on("close", () => relay.#sockets.delete(socket)));
    });
    relay.#http.on("request", (request, response) => {
      relay.#open += 1;
      const { method, url: path, headers } = request;
      const upstream = forward({ host: HOST, port, method, path, headers, agent: false }, (answer) => {
        pipeline(answer, response.writeHead(answer.statusCode!, answer.rawHeaders), () => {});
      });
      request.pipe(upstream.on("error", () => response.destroy()));
      response.on("close", () => {
        relay.#open -= 1;
        relay.#lastAnswer = performance.now();
        upstream.destroy();
      });
    });
    relay.#http.on("upgrade", ({ method, url, headers }, socket, head) => {
      const upstream = connect(port, HOST);
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      upstream.write(`${method} ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
      upstream.write(head);
      pipeline(socket, upstream, socket, () => {});
    });
    await once(relay.#http.listen(0, HOST), "listening");
    return relay;
  }

  get origin(): string {
    return `http://${HOST}:${(this.#http.address() as AddressInfo).port}`;
  }

  /** Milliseconds since a request was last unanswered. */
  get idleTime(): number {
    return this.#open > 0 ? 0 : performance.now() - this.#lastAnswer;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const socket of this.#sockets) socket.destroy();
    await once(this.#http.close(), "close");
  }
}
