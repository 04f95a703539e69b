import { describe, expect, test } from "../support/index.js";
import { ARTICLE, fetched, paragraph, paragraphs, site } from "./pages.js";

const STORY = JSON.stringify(paragraphs());

describe.concurrent("waiting for content", () => {
  test("an app that renders after two slow requests", async ({ server }) => {
    server.route("/data", (_, response) => setTimeout(() => response.end(paragraphs()), 400));
    const script = `fetch("/data").then(() => fetch("/data")).then((r) => r.text()).then((t) => app.innerHTML = t)`;
    const url = server.page(site(`<div id="app">Loading…</div><script>${script}</script>`));
    expect((await fetched(url)).content).toContain(paragraph(5));
  });

  test("content that a timer adds to a page that already has text", async ({ server }) => {
    const script = `setTimeout(() => app.innerHTML = "<p>The late part.</p>", 600)`;
    const url = server.page(`<main>${paragraphs()}<div id="app"></div></main><script>${script}</script>`);
    expect((await fetched(url)).content).toContain("The late part.");
  });

  test("content that a worker delivers, with no request or timer to show for it", async ({ server }) => {
    const worker = `URL.createObjectURL(new Blob(["setTimeout(() => postMessage(0), 500)"]))`;
    const url = server.page(
      `<p id="app"></p><script>new Worker(${worker}).onmessage = () => app.innerHTML = ${STORY}</script>`,
    );
    expect((await fetched(url)).content).toContain(paragraph(5));
  });

  test("a page whose network is never idle is ready once its text is", async ({ server }) => {
    server.route("/never", () => {});
    const script = `new EventSource("/never"); fetch("/never"); setInterval(() => clock.textContent = Date.now(), 50)`;
    const url = server.page(`${ARTICLE}<img src="/never"><time id="clock"></time><script>${script}</script>`);
    const page = await fetched(url, { timeoutMs: 120_000 });
    expect(page.content).toContain(paragraph(5));
    expect(page.note).toBeUndefined();
  });

  test("a streamed page gives its article, not its loading shell", async ({ server }) => {
    const shell = site('<main id="slot"><p>Loading…</p></main>');
    const rest = `<div hidden id="part">${paragraphs()}</div>`;
    const streamed = server.route("/streamed", (_, response) => {
      response.setHeader("content-type", "text/html; charset=utf-8").write(shell);
      setTimeout(() => response.end(`${rest}<script>slot.replaceChildren(...part.children)</script>`), 1200);
    });
    const { content } = await fetched(streamed);
    expect(content).toContain(paragraph(5));
    expect(content).not.toContain("Loading");
    expect((await fetched(server.page(shell + rest))).content).toContain(paragraph(5));
    expect((await fetched(server.page(site(`<p>Closed today.</p>${rest}`)))).content).toBe("Closed today.");
  });

  test("a body that never ends is returned as it stands, with a note", async ({ server }) => {
    const url = server.route("/a", (_, response) =>
      response.setHeader("content-type", "text/html").write(ARTICLE),
    );
    expect(await fetched(url)).toMatchObject({
      content: expect.stringContaining(paragraph(5)),
      note: expect.stringContaining("still loading"),
    });
  });

  test("a sandboxed page, in which no timer fires", async ({ server }) => {
    const headers = { "content-security-policy": "sandbox" };
    const url = server.route("/a", { headers, body: `${ARTICLE}<script></script>` });
    expect((await fetched(url)).content).toContain(paragraph(5));
  });

  test("redirects by header, script and refresh are followed", async ({ server }) => {
    const end = server.page(ARTICLE);
    const refresh = server.page(`<meta http-equiv="refresh" content="0; url=${end}"><p>Moved.</p>`);
    const script = server.page(`<script>setTimeout(() => location.href = "${refresh}", 100)</script>`);
    const start = server.route("/start", { status: 302, headers: { location: script } });
    expect(await fetched(start)).toMatchObject({ url: end, requestedUrl: start, title: "Harbour reopens" });
  });

  test("dialogs, popups and a script that never ends do not stop it", async ({ server }) => {
    const script = `alert(1); open("${server.page("<p>Popup</p>")}"); for (;;);`;
    const { content } = await fetched(server.page(`${ARTICLE}<script>${script}</script>`));
    expect(content).toContain(paragraph(5));
  });
});

describe.concurrent("scrolling", () => {
  const sections = [1, 2, 3].map(
    (n) => `<section style="height:1200px"><p class="fade">Section number ${n}</p></section>`,
  );
  const style = "<style>.fade { opacity: 0; transition: opacity 2s } .in { opacity: 1 }</style>";
  const toggle = `<script>const observer = new IntersectionObserver((all) =>
    all.forEach((one) => one.target.classList.toggle("in", one.isIntersecting)));
    document.querySelectorAll(".fade").forEach((p) => observer.observe(p))</script>`;
  const timeline = `<style>@keyframes in { to { opacity: 1 } }
    .fade { opacity: 0; animation: in both; animation-timeline: view() }</style>`;
  const pages = {
    "fades in and out again": style + sections.join("") + toggle,
    "is in a pane": `${style}<div style="position:fixed;inset:0;overflow:auto">${sections.join("")}</div>${toggle}`,
    "follows a scroll timeline": timeline + sections.join(""),
  };
  test.for(Object.entries(pages))("reaches content that %s", async ([, html], { server }) => {
    const { content } = await fetched(server.page(html));
    expect(content).toBe("Section number 1\n\nSection number 2\n\nSection number 3");
  });

  test("loads what is fetched on the way, but does not follow an endless feed", async ({ server }) => {
    server.route("/more", { body: '<p style="height:3000px">More of it.</p>' });
    const script = `new IntersectionObserver(async ([one]) => one.isIntersecting &&
      end.insertAdjacentHTML("beforebegin", await (await fetch("/more")).text())).observe(end)`;
    const url = server.page(
      `<main><div style="height:3000px">${paragraphs()}</div><hr id="end"></main><script>${script}</script>`,
    );
    expect((await fetched({ url, extractText: false })).content).toContain("More of it.");
    expect(server.hits("/more")).toHaveLength(1);
  });
});

describe.concurrent("cookie walls", () => {
  const words = `<p>${"We and our partners use cookies, for many reasons. ".repeat(30)}</p>
    <button onclick="fetch('/accepted')">Accept all</button>`;
  const cover = 'style="position:fixed;inset:0;background:#fff"';
  const lock =
    "<style>body { overflow: hidden; position: fixed; height: 100px } article { filter: blur(9px) }</style>";
  const walls = {
    "an overlay that locks the page": () => `${lock}<div ${cover}>${words}</div>`,
    "a modal dialog": () => `<dialog id="d">${words}</dialog><script>d.showModal()</script>`,
    "a banner in the flow": () => `<div class="cookie-banner">${words}</div>`,
    "a shadow root": () =>
      `<div><template shadowrootmode="open"><div ${cover}>${words}</div></template></div>`,
    "a frame": (frame: string) =>
      `<div ${cover}><iframe title="Consent message" src="${frame}"></iframe></div>`,
  };
  test.for(Object.entries(walls))("%s is removed, never accepted", async ([, wall], { server }) => {
    const url = server.page(ARTICLE + wall(server.cross(server.page(words))));
    for (const extractText of [true, false]) {
      const { content } = await fetched({ url, extractText });
      expect(content).toContain(paragraph(5));
      expect(content).not.toContain("cookies");
    }
    expect(server.hits("/accepted")).toEqual([]);
  });

  test("a page about cookies is no wall", async ({ server }) => {
    const recipe = `<div class="cookie-recipe"><p>Bake the cookies.</p><button>Print</button></div>`;
    for (const html of [recipe, `<div ${cover}>${recipe}</div>`]) {
      expect((await fetched(server.page(html))).content).toContain("Bake the cookies.");
    }
  });
});
