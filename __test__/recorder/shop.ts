import { type FixtureServer, refIn, type Tools } from "../support/index.js";

/** A checkout whose controls are hard to tell apart, spread over a cross-site frame and a shadow root. */
export function serveShop(server: FixtureServer): string {
  const seats = server.route(
    "/seats",
    `<label>Row <select><option>Front<option>Back</select></label>
     <button onclick="parent.postMessage('seat', '*')">Window</button>`,
  );
  server.route("/api/quote", {
    headers: { "content-type": "application/json", "content-length": "2" },
    body: "{}",
  });
  server.route("/done", "<title>Done</title><h1>Booked</h1>");
  return server.route(
    "/shop",
    `<title>Shop</title><nav>Home and help</nav>
     <ul><li>Tea <button type=button>Add</button><li>Jam <button type=button onclick="jam.value='yes'">Add</button></ul>
     <iframe src="${server.cross(seats)}"></iframe>
     <gift-box><template shadowrootmode=open><p><button onclick="gift.value='yes'">Wrap it</button></template></gift-box>
     <form method=post action=/done>
       <label>Name <input id="a:b.c"></label>
       <label>Town <input id="user.town" name=town></label>
       <label><input type=radio name=speed value=slow checked> Slow</label>
       <label><input type=radio name=speed value=fast> Fast</label>
       <input type=hidden name=jam id=jam><input type=hidden name=gift id=gift><input type=hidden name=seat id=seat>
       <button type=button id="btn-4f9a1c77" aria-label=Quote onclick="fetch('/api/quote')"></button>
       <button>Book</button>
     </form>
     <script>onmessage = () => (seat.value = "yes")</script>`,
  );
}

export async function shop(tools: Tools, url: string): Promise<void> {
  await tools.ok("navigate", { url });
  const page = await tools.ok("read_page");
  const ref = (label: string) => refIn(page.slice(page.lastIndexOf("[e", page.indexOf(`"${label}"`))));
  const click = (label: string) => tools.ok("click", { target: ref(label) });
  await tools.ok("click", { target: refIn(page.slice(page.indexOf("Jam"))) });
  await tools.ok("select_option", { target: ref("Row"), values: ["Back"] });
  await click("Window");
  await click("Wrap it");
  await tools.ok("type", { target: ref("Name"), text: "Ada Lovelace" });
  await tools.ok("type", { target: ref("Town"), text: "Marylebone" });
  await click("Fast");
  await click("Quote");
  await click("Book");
}
