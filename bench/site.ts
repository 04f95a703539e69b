// The pages that the benchmark works on, all served from loopback.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { FixtureServer } from "../__test__/support/server.js";

const DOCS = process.env.PYTHON_DOCS ?? "/usr/share/doc/python3.11/html";
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

/** The form's text fields. Every control's id is its label, which is how the bare commands find it. */
export const FIELDS = ["Forename", "Surname", "Mailbox", "Street", "Town"];

const FORM = `<title>Order</title><h1>Order a parcel</h1>
<form onsubmit="event.preventDefault(); sent = Object.fromEntries(new FormData(this));
  receipt.textContent = 'Thank you, ' + sent.Forename">
${FIELDS.map((name) => `<p><label>${name} <input id=${name} name=${name}></label>`).join("")}
<p><label>Country <select id=Country name=Country><option>Chile<option>Japan<option>Kenya</select></label>
<p><label><input type=checkbox id=Insured name=Insured> Insured</label>
<p><button id=Send>Send</button></form><p id=receipt></p>
<p><button id=Count onclick="tally.textContent = 'Clicks: ' + ++clicks" onmouseover="over = id">Count</button>
<button id=Other onmouseover="over = id">Other</button> <span id=tally></span>
<p><input type=file aria-label=Attachment id=Attachment> <a id=Invoice href=/invoice download>Invoice</a>
<div style="height: 4000px"></div><button id=Bottom>Bottom</button>
<script>
  var clicks = 0, over, sent, last = {};
  for (const type of ["keyup", "mousemove", "mouseup"])
    addEventListener(type, (event) => (last[type] = event.key ?? event.clientX));
  addEventListener("mouseup", ({ clientX, clientY }) => clientY === 650 && (tally.textContent = clientX));
  console.log("The form is ready");
</script>`;

const REACT_APP = `
import { createElement as h, useState } from "react";
import { createRoot } from "react-dom/client";
function App() {
  const [picked, pick] = useState(-1);
  const row = (_, n) => h("tr", { key: n, style: { fontWeight: n === picked ? 700 : 400 } },
    h("td", null, h("a", { href: "#" + n }, "Order " + n)),
    h("td", null, h("span", null, h("b", null, (n * 37) % 1000), " items")),
    h("td", null, h("input", { "aria-label": "Note " + n, defaultValue: "none" })),
    h("td", null, h("button", { id: "Pick " + n + ".", onClick: () => pick(n) }, "Pick " + n + ".")));
  return h("main", null, h("h1", null, "Picked " + picked),
    h("table", null, h("tbody", null, Array.from({ length: 1000 }, row))));
}
createRoot(document.body.appendChild(document.createElement("div"))).render(h(App));`;

export class Site {
  readonly form: string;

  private constructor(readonly server: FixtureServer) {
    this.form = server.route("/form", FORM);
    server.fallback = async (_, response, { path }) => {
      const body = await readFile(join(DOCS, path)).catch(() => null);
      response.writeHead(body ? 200 : 404, {
        "content-type": TYPES[extname(path)] ?? "application/octet-stream",
        "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:",
        "cache-control": "max-age=3600",
      });
      response.end(body);
    };
  }

  static async start(): Promise<Site> {
    return new Site(await FixtureServer.start());
  }

  /** A page of Python's manual, such as `library/json.html`. */
  doc(path: string): string {
    if (!existsSync(join(DOCS, path)))
      throw new Error("Install Debian's python3.11-doc, or set PYTHON_DOCS.");
    return this.server.url(`/${path}`);
  }

  /** A page with 30 frames, every other one from another site. */
  frames(): string {
    const frames = Array.from({ length: 30 }, (_, n) => {
      const url = this.server.page(`<p>Frame number ${n}.</p><button>Button ${n}</button>`);
      return `<iframe width=200 height=100 src="${n % 2 ? this.server.cross(url) : url}"></iframe>`;
    });
    return this.server.page(`<title>Frames</title><body>${frames.join("")}`);
  }

  /** A React table of 1,000 rows, all of which a click renders again. */
  async react(): Promise<string> {
    const { outputFiles } = await build({
      stdin: { contents: REACT_APP, resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
      bundle: true,
      minify: true,
      write: false,
    });
    this.server.route("/app.js", {
      headers: { "content-type": "text/javascript" },
      body: outputFiles[0]?.text,
    });
    return this.server.page(`<title>Orders</title><body><script src=/app.js></script>`);
  }

  /** A catalogue whose size is in proportion to `items`. */
  catalogue(items: number): string {
    const item = (_: unknown, n: number): string =>
      `<section><h2>Item ${n}.</h2><p>A <em>fine</em> thing, ${n} in stock. <a href="/item/${n}">More on ${n}</a></section>`;
    return this.server.page(`<title>Catalogue</title>${Array.from({ length: items }, item).join("")}`);
  }
}
