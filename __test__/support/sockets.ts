import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { request as httpRequest, createServer as createHttpServer } from "node:http";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { promisify } from "node:util";

/** A loopback server that cuts its connections when it is disposed of. */
export interface Listening extends Disposable {
  port: number;
  /** Cuts the connections that are open now. */
  drop(): void;
}

export async function listen(server: Server): Promise<Listening> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const drop = () => sockets.splice(0).forEach((socket) => socket.destroy());
  const { port } = server.address() as AddressInfo;
  return { port, drop, [Symbol.dispose]: () => (server.close(), drop()) };
}

/** A loopback port that nothing listens on. */
export async function closedPort(): Promise<number> {
  using server = await listen(createServer());
  return server.port;
}

/** Joins a client to a loopback port. */
function splice(client: Duplex, port: number): void {
  const server = connect({ port, host: "127.0.0.1", noDelay: true });
  const end = () => (client.destroy(), server.destroy());
  client.on("error", end).on("close", end).pipe(server).on("error", end).pipe(client);
}

/** Passes connections on to a loopback port. With `tls`, it takes them over TLS. */
export function relay(port: number, tls?: { key: Buffer; cert: Buffer }): Promise<Listening> {
  const pass = (client: Socket) => splice(client, port);
  return listen(
    tls ? createTlsServer({ ...tls, noDelay: true }, pass) : createServer({ noDelay: true }, pass),
  );
}

/** A new self-signed certificate for 127.0.0.1. `path` is its file. */
export async function certificate(folder: string) {
  const [keyPath, path] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test".split(
    " ",
  );
  const extensions = [
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-addext",
    "basicConstraints=critical,CA:FALSE",
  ];
  await promisify(execFile)("openssl", [...flags, ...extensions, "-keyout", keyPath, "-out", path]);
  return { key: await readFile(keyPath), cert: await readFile(path), path };
}

/** A proxy that sends every host to loopback. `asked` holds the requests that it accepted. */
export interface Proxy extends Listening {
  asked: string[];
}

/** An HTTP proxy. With `login` (`name:password`) it refuses clients that do not send it. */
export async function httpProxy(login?: string): Promise<Proxy> {
  const asked: string[] = [];
  const admits = (header?: string) => !login || header === `Basic ${Buffer.from(login).toString("base64")}`;
  const server = createHttpServer((request, response) => {
    const { "proxy-authorization": header, ...headers } = request.headers;
    if (!admits(header))
      return void response.writeHead(407, { "proxy-authenticate": 'Basic realm="test"' }).end();
    asked.push(`${request.method} ${request.url}`);
    const { port, pathname, search } = new URL(request.url!);
    const onward = httpRequest({
      host: "127.0.0.1",
      port,
      path: pathname + search,
      method: request.method,
      headers,
      agent: false,
    });
    onward.on("response", (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers)));
    request.pipe(onward).on("error", () => response.destroy());
  });
  server.on("connect", (request, client) => {
    if (!admits(request.headers["proxy-authorization"])) return void client.end("HTTP/1.1 407 No\r\n\r\n");
    asked.push(`CONNECT ${request.url}`);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(client, Number(request.url!.split(":").at(-1)));
  });
  return { ...(await listen(server)), asked };
}

/** A SOCKS5 proxy that wants a login. `asked` holds `name:password@host:port`. */
export async function socksProxy(): Promise<Proxy> {
  const asked: string[] = [];
  const serve = async (client: Socket) => {
    const reply = async (...bytes: number[]): Promise<Buffer> => {
      client.write(Buffer.from(bytes));
      return (await once(client, "data"))[0];
    };
    await once(client, "data");
    const login = await reply(5, 2);
    const nameEnd = 2 + login[1]!;
    const request = await reply(1, 0);
    const host = request[3] === 1 ? request.subarray(4, 8).join(".") : request.subarray(5, -2);
    const port = request.readUInt16BE(request.length - 2);
    asked.push(`${login.subarray(2, nameEnd)}:${login.subarray(nameEnd + 1)}@${host}:${port}`);
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    splice(client, port);
  };
  return { ...(await listen(createServer((client) => void serve(client).catch(() => {})))), asked };
}
