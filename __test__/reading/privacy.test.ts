import { describe, expect, test, type Tools } from "../support/index.js";
import { LOG, logged } from "../support/page-log.js";
import type { FixtureServer } from "../support/server.js";

const ECHO = `<p id="echo"></p><script>addEventListener("input", (event) => {
  const { value } = event.composedPath()[0];
  log(value);
  document.title = echo.textContent = "You typed " + value;
})</script>`;

async function everyView(tools: Tools, query: string): Promise<string> {
  const calls = [
    await tools.call("read_page"),
    await tools.call("get_page_text"),
    await tools.call("find", { query }),
    await tools.call("list_tabs"),
  ];
  return JSON.stringify(calls);
}

/** How many pixels of a capture are the mask's colour, as the browser decodes it. */
async function maskedPixels(server: FixtureServer, tools: Tools, image: string | undefined): Promise<number> {
  const url = server.page(`<img src="${image}" onload="
    const context = new OffscreenCanvas(this.width, this.height).getContext('2d');
    context.drawImage(this, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, this.width, this.height).data.buffer);
    fetch('/pixels' + location.pathname, { method: 'POST', body: pixels.filter((pixel) => pixel === 0xffff00ff).length })">`);
  await tools.ok("new_tab", { url });
  return Number((await server.waitForRequest(`/pixels${new URL(url).pathname}`)).body);
}

const FIELDS = {
  "a password": `<input type="password" aria-label="Entry">`,
  "a card number": `<input autocomplete="cc-number" aria-label="Entry">`,
  "a one-time code": `<input autocomplete="one-time-code" aria-label="Entry">`,
  "a code that only its label names": `<label>Entry CVV <input></label>`,
  ...Object.fromEntries(
    ["Kartennummer", "Passwort", "Social Security Number", "API key", "カード番号"].map((label) => [
      `a field labelled ${label}`,
      `<label>Entry ${label} <input></label>`,
    ]),
  ),
  "a field after a caption in Cyrillic": `<p>Введите номер вашей банковской карты</p><input title="Entry">`,
  "a card in a shadow root": `<div><template shadowrootmode="open"><input name="cardNumber" aria-label="Entry"></template></div>`,
};
test.for(Object.entries(FIELDS))(
  "%s is in no result, even where the page repeats it",
  async ([, field], { server, open, tools }) => {
    await open(
      `${LOG}${field}${ECHO}<script>Object.defineProperty(HTMLInputElement.prototype, "type", { get: () => "text" })</script>`,
    );
    const typed = await tools.call("type", { target: await tools.ref("Entry"), text: "4929137460" });
    expect(logged(server).at(-1)).toBe("4929137460");
    expect(JSON.stringify(typed) + (await everyView(tools, "Entry 4929137460 typed"))).not.toContain(
      "492913746",
    );
  },
);

test("a password stays private once it is revealed, and in a frame", async ({ server, open, tools }) => {
  const frame = server.cross(server.page(`<input type="password" value="framed-pass">`));
  await open(
    `<input type="password" value="hunter-two"><button onclick="this.previousSibling.type = 'text'">Show</button><iframe src="${frame}"></iframe>`,
  );
  const shown = await tools.ok("click", { target: await tools.ref("Show") });
  expect(shown + (await everyView(tools, "hunter framed"))).not.toMatch(/hunter-two|framed-pass/);
});

test("hideValues withholds more, and so does its throwing", async ({ server, isolated }) => {
  const hideValues = ({ name }: { name: string }) => {
    if (name === "Fails") throw new Error("no");
    return name === "Salary";
  };
  const tools = await isolated({ privacy: { hideValues } });
  const inputs = ["Salary", "Fails", "Town", "PIN"].map(
    (name) => `<input aria-label="${name}" value="in${name}">`,
  );
  await tools.ok("navigate", { url: server.page(inputs.join("")) });
  expect((await tools.ok("read_page")).match(/in[A-Z]\w+/g)).toEqual(["inTown"]);
});

test("maskSelectors paint over and withhold, in frames and shadow roots", async ({ server, isolated }) => {
  const tools = await isolated({ maskSelectors: [".private", "#matches-nothing"] });
  const box = `<div class="private" style="width: 98px; height: 48px; margin: 10px">Balance 77</div>`;
  const frame = server.cross(server.page(box));
  await tools.ok("navigate", {
    url: server.page(
      `${box}<div><template shadowrootmode="open">${box}</template></div><iframe src="${frame}"></iframe>`,
    ),
  });
  expect(await everyView(tools, "Balance")).not.toContain("Balance 77");
  expect(await maskedPixels(server, tools, (await tools.call("screenshot")).image)).toBe(3 * 100 * 50);
});

test("a capture paints over a card number, and leaves a plain page alone", async ({
  server,
  open,
  tools,
}) => {
  await open(`<input value="plain">`);
  expect(await maskedPixels(server, tools, (await tools.call("screenshot")).image)).toBe(0);
  await open(
    `<input autocomplete="cc-number" value="4242424242424242" style="all: unset; display: block; width: 198px; height: 18px">`,
  );
  expect(await maskedPixels(server, tools, (await tools.call("screenshot")).image)).toBe(200 * 20);
});

test("a card number is private in any field, and other numbers are not", async ({ server, open, tools }) => {
  await open(`<input aria-label="Entry" style="all: unset; display: block; width: 198px; height: 18px">
    <input aria-label="Card title" value="4242424242424241"><input aria-label="Phone" value="490154203237518">`);
  const typed = await tools.call("type", { target: await tools.ref("Entry"), text: "5555 5555 5555 4444" });
  const views = JSON.stringify(typed) + (await everyView(tools, "Entry"));
  expect(views).not.toContain("5555");
  expect(views).toMatch(/4242424242424241.*490154203237518/);
  expect(await maskedPixels(server, tools, (await tools.call("screenshot")).image)).toBe(200 * 20);
});

const generated = (style: string) => (text: string) =>
  `<style>p::after { content: "is " attr(data-x); ${style} }</style><p data-x="${text}">It</p>`;
const PAINTED: Record<string, (text: string) => string> = {
  "a placeholder": (text) => `<input placeholder="${text}">`,
  "a password's placeholder": (text) => `<input type="password" placeholder="${text}">`,
  "another field": (text) => `<textarea>${text}</textarea>`,
  "a chosen option": (text) => `<select style="width: 200px"><option value="1">${text}</select>`,
  "a list box": (text) =>
    `<select size="4" style="width: 200px"><optgroup label="${text}"><option>${text}</select>`,
  "a button's value": (text) => `<input type="button" value="${text}">`,
  "a broken image": (text) => `<img src="data:," alt="${text}" width="200" height="40">`,
  "generated content": generated(""),
  "positioned generated content": generated("position: fixed; top: 200px"),
  "generated content in a shadow root": (text) =>
    `<div><template shadowrootmode="open">${generated("")(text)}</template></div>`,
  "a list marker": (text) => `<li style="margin-left: 200px; list-style-type: '${text}'">It</li>`,
};
test.for(Object.entries(PAINTED))("a password in %s is in no capture", async ([, paint], { open, tools }) => {
  const capture = async (password: string, text: string) => {
    await open(
      `<style>* { font: 16px monospace }</style><input type="password" value="${password}">${paint(text)}`,
    );
    return (await tools.call("screenshot")).image;
  };
  // Other text changes the pixels, and the password does not.
  expect((await capture("hunter-11", "public-11")) === (await capture("hunter-22", "public-22"))).toBe(false);
  expect((await capture("hunter-11", "hunter-11")) === (await capture("hunter-22", "hunter-22"))).toBe(true);
});

describe("secrets", () => {
  const secrets = { login: { value: "c0rrect horse&", domains: ["127.0.0.1"] } };

  test("reach the page, and nothing that the model sees", async ({ server, isolated }) => {
    const tools = await isolated({ secrets });
    await tools.ok("navigate", {
      url: server.page(`${LOG}<input aria-label="Word">${ECHO}<a href="/in/c0rrect%20horse%26">Next</a>`),
    });
    const typed = await tools.call("type", { target: await tools.ref("Word"), text: "{{login}}" });
    expect(logged(server)).toEqual(["c0rrect horse&"]);
    const views = await everyView(tools, "typed");
    const { image } = await tools.call("screenshot");
    const next = await tools.call("click", { target: await tools.ref("Next") });
    expect(views).toContain("You typed {{login}}");
    expect(JSON.stringify([typed, views, next])).not.toContain("c0rrect");
    expect(await maskedPixels(server, tools, image)).toBeGreaterThan(5000);
  });

  test("go to no frame on another domain, however it gets the focus", async ({ server, isolated }) => {
    const tools = await isolated({ secrets });
    const frame = server.cross(server.page(`${LOG}<input aria-label="Framed">${ECHO}`));
    await tools.ok("navigate", { url: server.page(`<iframe src="${frame}"></iframe>`) });
    const target = await tools.ref("Framed");
    expect(await tools.error("type", { target, text: "x{{login}}" })).toMatch(
      /may not be typed on this site/,
    );
    await tools.ok("click", { target });
    expect(await tools.error("type", { text: "{{login}}" })).toMatch(/may not be typed on this site/);
    expect(await tools.error("type", { target, text: "{{logn}}" })).toMatch(/secrets are: login/);
    expect(logged(server)).toEqual([]);
  });

  test("that are short corrupt no label and no ref", async ({ server, isolated }) => {
    const tools = await isolated({ secrets: { code: { value: "e1", domains: ["127.0.0.1"] } } });
    await tools.ok("navigate", { url: server.page(`<button>Page1</button><p>Code: e1</p>`) });
    expect(await tools.ok("read_page")).toContain('[e1] button "Page1"\nCode: {{code}}');
  });
});
