import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** Makes a page's HTML from the posted form, if any. */
type Page = (form: URLSearchParams, response: ServerResponse) => string;

/** A little site on 127.0.0.1, so that the examples need no network. It does not keep Node alive. */
export async function serve(pages: Record<string, Page>): Promise<string> {
  const server = createServer(async (request, response) => {
    const page = pages[request.url ?? ""];
    response.setHeader("content-type", "text/html; charset=utf-8").statusCode = page ? 200 : 404;
    response.end(page?.(new URLSearchParams(await text(request)), response));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
