// Everything that a person could operate has a ref of its own and a name, and `find` picks it out.
import { describe, expect, refIn, test } from "../support/stage.js";

describe("a read gives a working ref to", () => {
  test("elements that only a listener makes clickable", async ({ stage }) => {
    const page =
      await stage.show(`<p>Plain <span>Alpha</span> and <a>Beta</a></p><ul><li>Gamma<li>Delta</ul><script>
      for (const at of document.querySelectorAll("span, a, ul")) at.addEventListener("click", (e) => hits.push(e.target.textContent))</script>`);
    for (const name of ["Alpha", "Beta", "Delta"]) await stage.ok("click", { target: refIn(page, name) });
    expect(await stage.state("hits")).toEqual(["Alpha", "Beta", "Delta"]);
  });

  test.for([
    "display:none",
    "opacity:0;position:absolute",
    "position:absolute;left:-9999px",
    "appearance:none;width:0;height:0;margin:0",
  ])("radio buttons styled with %s", async (style, { stage }) => {
    const radio = (name: string) =>
      `<label><input type=radio name=size value=${name} style="${style}">${name}</label> `;
    const page = await stage.show(`<form>${["Small", "Medium", "Large"].map(radio).join("")}</form>`);
    await stage.ok("click", { target: refIn(page, 'radio "Medium"') });
    expect(await stage.state("document.forms[0].size.value")).toBe("Medium");
  });

  test("twin components in closed shadow roots, in a cross-site frame", async ({ stage, server }) => {
    const frame = `<x-bar></x-bar><script>
      const define = (name, html) => customElements.define(name, class extends HTMLElement {
        constructor() { super(); this.attachShadow({ mode: "closed" }).innerHTML = html } });
      define("x-key", '<button onclick="hits.push(this.getRootNode().host.textContent)"><slot></slot></button>');
      define("x-bar", "<x-key>Keep</x-key><x-key>Discard</x-key><input aria-label=Reason oninput='window.why = value'>")</script>`;
    await stage.show(`<iframe src="${server.cross(stage.serve(frame, "frame"))}"></iframe>`);
    await stage.ok("wait_for", { text: "Discard", timeout_ms: 10_000 });
    const page = await stage.ok("read_page");
    await stage.ok("click", { target: refIn(page, 'button "Discard"') });
    await stage.ok("type", { target: refIn(page, "Reason"), text: "Old" });
    expect(await stage.state("[hits, why]", "frame")).toEqual([["Discard"], "Old"]);
  });

  test("icons with no name, by the best hint there is", async ({ stage }) => {
    const icons = {
      trash: `<i class="fa fa-trash"></i>`,
      gear: `<svg width=16 height=16><use href="#icon-gear"/></svg>`,
      printer: `<img src="/img/printer.png" width=16 height=16>`,
      up: `<i class="icon-arrow-up"></i>`,
      share: `<svg width=16 height=16><title>Share</title></svg>`,
    };
    const buttons = Object.entries(icons).map(
      ([name, icon]) => `<button onclick="hits.push('${name}')">${icon}</button>`,
    );
    const page = await stage.show(
      `<style>button{width:40px;height:30px;display:block}</style>${buttons.join("")}`,
    );
    for (const name of Object.keys(icons)) await stage.ok("click", { target: refIn(page, name) });
    expect(await stage.state("hits")).toEqual(Object.keys(icons));
  });

  test("shapes of a drawing, by kind and colour", async ({ stage }) => {
    const page = await stage.show(`<svg onclick="hits.push(event.target.tagName)" style="cursor:pointer">
      <circle cx=20 cy=20 r=15 fill="red" onclick="0"/><rect x=50 width=30 height=30 fill="blue" onclick="0"/>
      <path d="M100 5h90v90" fill="none" stroke="green" stroke-width="6" onclick="0"/></svg>`);
    for (const hint of ["circle rgb(255,0,0)", "rect rgb(0,0,255)", "path"]) {
      await stage.ok("click", {
        target: refIn(page, new RegExp(`clickable \\(hint: ${hint.replaceAll(/[()]/g, "\\$&")}`)),
      });
    }
    expect(await stage.state("hits")).toEqual(["circle", "rect", "path"]);
  });

  test("the areas of an image map", async ({ stage }) => {
    const page =
      await stage.show(`<img usemap="#m" alt=Plan width=200 height=100 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">
      <map name=m><area alt=Kitchen coords="0,0,40,40" href="#k"><area alt=Garden shape=circle coords="170,70,20" href="#g"></map>`);
    await stage.ok("click", { target: refIn(page, "Garden") });
    expect(await stage.state("location.hash")).toBe("#g");
  });

  test("a card that lies face down, without what is on it", async ({ stage }) => {
    const page = await stage.show(
      `<div style="width:50px;height:70px;background:navy;font-size:0" onclick="this.style = ''">Queen</div>`,
    );
    expect(page).not.toContain("Queen");
    expect(await stage.ok("click", { target: refIn(page) })).toContain("Queen");
  });

  test("a dialog that is visible inside a hidden wrapper", async ({ stage }) => {
    const page = await stage.show(`<div style="visibility:hidden"><div role=dialog style="visibility:visible">
      <button onclick="hits.push(1)">Agree</button></div></div>`);
    await stage.ok("click", { target: refIn(page, "Agree") });
    expect(await stage.state("hits")).toEqual([1]);
  });
});

test("a link says where it goes only when it leaves the site", async ({ stage }) => {
  const page = await stage.show(
    `<p><a href="/help">Help</a><p><a href="https://www.partner.example/x?id=7">Offer</a>`,
  );
  expect(page).toMatch(/\[Help\]\[e\d+\]\n\[Offer\]\[e\d+\]\(partner\.example\)/);
});

test("a page that embeds itself without end still reads", async ({ stage, server }) => {
  const url = server.route(
    "/nest",
    `<button>Level</button><iframe width=100% height=600></iframe><script>
    document.querySelector("iframe").src = "/nest?" + (Number(location.search.slice(1)) + 1)</script>`,
  );
  await stage.ok("navigate", { url });
  await server.waitForRequest(({ query }) => query.has("13"));
  expect(await stage.ok("read_page")).toMatch(/button "Level"[^]*too deeply nested/);
});

describe("find", () => {
  const people = "Ada Bea Cyd Dov Eli Fay Gus Hal Ida Joy".split(" ");
  const edit = (name: string) => `<button onclick="hits.push('${name}')">Edit</button>`;
  const filler = "<p><b>Other</b> words</p>".repeat(1000);
  const others = "<button>View</button><button>Copy</button><button>Share</button><button>Delete</button>";
  const layouts = {
    "table rows": `<table>${people.map((name) => `<tr><td>${name}<td>Staff<td>${edit(name)}`).join("")}</table>`,
    "rows of links and buttons": `<table>${people.map((name) => `<tr><td><a href="#">${name}</a><td>${others}${edit(name)}`).join("")}</table>`,
    "cards titled by links": people
      .map((name) => `<div><a href="#">${name}</a><div>${edit(name)}</div></div>`)
      .join(""),
    "long sections": people
      .map((name) => `<h2>${name}</h2><p>${"Some words. ".repeat(60)}</p>${edit(name)}`)
      .join(""),
    "rows of fields": people.map((name) => `<div><input value=${name}>${edit(name)}</div>`).join(""),
  };

  test.for(Object.entries(layouts))("tells ten Edit buttons apart in %s", async ([, html], { stage }) => {
    for (const before of ["", filler]) {
      await stage.show(before + html);
      const lines = (await stage.ok("find", { query: "Edit button" })).split("\n").slice(1, 11);
      expect(lines.map((line) => people.filter((name) => line.includes(name)).join())).toEqual(people);
      await stage.click("edit button for Gus");
      await stage.click("Edit Ida");
      expect(await stage.state("hits")).toEqual(["Gus", "Ida"]);
    }
  });

  test("ranks the likeliest match first", async ({ stage }) => {
    await stage.show(`<nav><a href="#">Search tips</a><a href="#">Sign in help</a></nav><p>Sign in to search. Email us.</p>
      <input type=search placeholder="Find a product"><button>Search</button><button>Log in</button><button>Sign up</button>
      <div>E-mail <input></div><a href="#">Café menus</a><button>×</button><button>Checkout</button><a href="#">Page 12</a><a href="#">Page 2</a>`);
    const cases = {
      "search box": "searchbox",
      "search button": 'button "Search"',
      "email field": 'near "E-mail',
      "cafe menu": "Café menus",
      "login button": '"Log in"',
      "sign in button": '"Log in"',
      "sign up": '"Sign up"',
      "check out": '"Checkout"',
      "close button": '"×"',
      "page 2": '"Page 2"',
    };
    for (const [query, best] of Object.entries(cases)) {
      expect.soft((await stage.ok("find", { query })).split("\n")[1], query).toContain(best);
    }
    expect(await stage.ok("find", { query: "zebra" })).toContain("Nothing visible matches");
  });
});
