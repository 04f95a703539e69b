// Editors, a grid and formula renderers from npm, loaded as their own builds and judged by their own APIs.
import { describe, expect, refIn, test as staged } from "../support/stage.js";
import { packageFiles } from "./widgets/packages.js";

const test = staged.extend<{ mount: (html: string) => Promise<void> }>({
  // Some of these libraries fall back on a CDN.
  driver: async ({ isolated }, use) => use((await isolated({ allowedDomains: ["127.0.0.1"] })).driver),
  /** Opens a page, and waits for the promise that it keeps in `ready`. */
  mount: ({ server, stage }, use) =>
    use(async (html) => {
      server.fallback = packageFiles;
      await stage.show(html);
      await expect.poll(() => stage.state("window.ready?.then(() => true)")).toBe(true);
    }),
});

const UNCHANGED = /nothing (on (the )?screen )?(has )?changed/i;
const WAITING = /still waiting/i;

describe("Monaco", () => {
  const PYTHON = `def evens(limit):
    for n in range(limit):
        if n % 2 == 0:
            yield n

print("evens:", list(evens(7)))`;

  const monaco = (options: object) => `<div id=box style="height: 300px"></div>
    <button onclick="monaco.editor.setModelLanguage(editor.getModel(), 'json')">Check as JSON</button>
    <script src="/monaco-editor/min/vs/loader.js"></script>
    <script>
      require.config({ paths: { vs: "/monaco-editor/min/vs" } });
      window.ready = new Promise((resolve) => require(["vs/editor/editor.main"], resolve)).then(() => {
        window.editor = monaco.editor.create(box, ${JSON.stringify({ ariaLabel: "Source", ...options })});
        editor.render(true);
      });
    </script>`;

  // Monaco takes input through an EditContext by default, and through a hidden textarea otherwise.
  describe.for([true, false])("with editContext: %s", (editContext) => {
    test("is a textbox whose code can be replaced exactly", async ({ stage, mount }) => {
      await mount(monaco({ editContext, language: "python", value: "first = 1\nsecond = 2" }));
      const target = refIn(await stage.ok("read_page"), /textbox "Source/);
      await stage.ok("type", { target, text: PYTHON });
      expect(await stage.state("editor.getValue()")).toBe(PYTHON);
    });

    test("keeps the indentation of code that is typed at the caret", async ({ stage, mount }) => {
      await mount(monaco({ editContext, language: "python", value: "first = 1" }));
      await stage.state("editor.focus()");
      expect.soft(await stage.ok("key", { keys: ["Control+a"] })).not.toMatch(UNCHANGED);
      expect(await stage.state("editor.getSelection().isEmpty()")).toBe(false);
      const { ok, text } = await stage.call("type", { text: PYTHON });
      expect({ ok, code: await stage.state("editor.getValue()") }, text).toEqual({ ok: true, code: PYTHON });
    });

    test("typing into a read-only editor fails", async ({ stage, mount }) => {
      await mount(monaco({ editContext, readOnly: true, value: "first = 1" }));
      await stage.state("editor.focus()");
      const { ok, text } = await stage.call("type", { text: "more" });
      expect(await stage.state("editor.getValue()")).toBe("first = 1");
      expect(ok, text).toBe(false);
    });
  });

  test("starting a language worker is not waiting for the server", async ({ stage, mount }) => {
    await mount(monaco({ value: '{ "a": }' }));
    const answer = await stage.click("Check as JSON");
    await expect.poll(() => stage.state("monaco.editor.getModelMarkers({}).length")).toBe(1);
    expect(answer).not.toMatch(WAITING);
  });
});

describe("TinyMCE", () => {
  const tinymce = (content: string, options = {}) => `<textarea id=story>${content}</textarea>
    <script src="/tinymce/tinymce.min.js"></script>
    <script>
      window.ready = tinymce.init({
        selector: "#story", license_key: "gpl", promotion: false, menubar: false, iframe_aria_text: "Story",
        plugins: "link", toolbar: "blocks bold link", ...${JSON.stringify(options)},
      });
    </script>`;
  const CONTENT = "tinymce.activeEditor.getContent()";

  test("the text of the editor in its frame is replaced", async ({ stage, mount }) => {
    await mount(tinymce("<p>Old draft</p>"));
    await stage.type("Story textbox", "Once upon a time");
    expect(await stage.state(CONTENT)).toBe("<p>Once upon a time</p>");
  });

  test("text is typed at the caret, and formatted from the toolbar", async ({ stage, mount }) => {
    await mount(tinymce(""));
    await stage.click("Story textbox");
    await stage.ok("type", { text: "Chapter one" });
    expect(await stage.state(CONTENT)).toBe("<p>Chapter one</p>");
    await stage.ok("key", { keys: ["Control+a"] });
    expect(await stage.click("Bold button")).not.toMatch(UNCHANGED);
    await stage.click("Paragraph button");
    await stage.click("Heading 2");
    expect(await stage.state(CONTENT)).toBe("<h2><strong>Chapter one</strong></h2>");
  });

  test("a link is inserted through its dialog", async ({ stage, mount }) => {
    await mount(tinymce(""));
    await stage.click("Insert link button");
    await stage.type("URL combobox", "https://example.com/map");
    await stage.type("Text to display", "the map");
    await stage.click("Save button");
    expect(await stage.state(CONTENT)).toBe('<p><a href="https://example.com/map">the map</a></p>');
  });

  test("typing into a read-only editor fails", async ({ stage, mount }) => {
    await mount(tinymce("<p>Final text</p>", { readonly: true }));
    const { ok, text } = await stage.call("type", {
      target: await stage.ref("Story textbox"),
      text: "Changed",
    });
    expect(await stage.state(CONTENT)).toBe("<p>Final text</p>");
    expect(ok, text).toBe(false);
  });
});

describe("AG Grid", () => {
  const GRID = `<div id=box style="height: 400px"></div>
    <script src="/ag-grid-community/dist/ag-grid-community.min.js"></script>
    <script>
      window.rows = [["Quince", 7, "Spain"], ["Apple", 3, "France"], ["Mango", 5, "India"]]
        .map(([fruit, count, origin]) => ({ fruit, count, origin }));
      window.ready = new Promise((onFirstDataRendered) => {
        window.grid = agGrid.createGrid(box, {
          rowData: rows,
          rowSelection: { mode: "multiRow" },
          columnDefs: [
            { field: "fruit", editable: true, filter: true, floatingFilter: true },
            { field: "count" },
            { field: "origin", editable: true, cellEditor: "agSelectCellEditor",
              cellEditorParams: { values: ["France", "India", "Spain"] } },
          ],
          onFirstDataRendered,
        });
      });
      window.shown = () => grid.getRenderedNodes().sort((a, b) => a.rowIndex - b.rowIndex).map((row) => row.data.fruit);
    </script>`;

  test("a cell is edited, and one that is not editable refuses text", async ({ stage, mount }) => {
    await mount(GRID);
    await stage.click("Mango");
    await stage.ok("key", { keys: ["Enter"] });
    await stage.type("textbox Mango", "Papaya");
    await stage.ok("key", { keys: ["Enter"] });
    await stage.error("type", { target: await stage.ref("7"), text: "9" });
    expect(await stage.state("[rows[2].fruit, rows[0].count]")).toEqual(["Papaya", 7]);
  });

  test("a cell's list editor takes an option", async ({ stage, mount }) => {
    await mount(GRID);
    await stage.click("Spain");
    await stage.ok("key", { keys: ["Enter"] });
    const { ok, text } = await stage.call("select_option", {
      target: await stage.ref("combobox"),
      values: ["India"],
    });
    expect({ ok, origin: await stage.state("rows[0].origin") }, text).toEqual({ ok: true, origin: "India" });
  });

  test("sorting, which only moves the rows, is reported", async ({ stage, mount }) => {
    await mount(GRID);
    const answer = await stage.click("Count");
    expect(await stage.state("shown()")).toEqual(["Apple", "Mango", "Quince"]);
    expect(answer).not.toMatch(UNCHANGED);
  });

  test("a filter's result comes with the answer, after its 500 ms debounce", async ({ stage, mount }) => {
    await mount(GRID);
    const answer = await stage.type("Fruit Filter Input", "man");
    await expect.poll(() => stage.state("shown()")).toEqual(["Mango"]);
    expect(answer).toMatch(/Quince|Apple|Mango/);
  });

  test("a row is selected by its checkbox", async ({ stage, mount }) => {
    await mount(GRID);
    expect(await stage.click("checkbox row selection Apple")).not.toMatch(UNCHANGED);
    expect(await stage.state("grid.getSelectedRows().map((row) => row.fruit)")).toEqual(["Apple"]);
  });
});

/** Each defines `render(tex)`, which draws into #preview and returns once it has. */
const RENDERERS = {
  KaTeX: `<link rel=stylesheet href="/katex/dist/katex.min.css"><script src="/katex/dist/katex.min.js"></script>
    <script>
      window.render = (tex) => katex.render(tex, preview);
      window.ready = Promise.resolve();
    </script>`,
  MathJax: `<script>window.MathJax = { loader: { paths: { fonts: "/@mathjax" } } }</script>
    <script src="/mathjax/tex-svg.js"></script>
    <script>
      window.render = async (tex) => preview.replaceChildren(await MathJax.tex2svgPromise(tex));
      window.ready = MathJax.startup.promise;
    </script>`,
};

describe.for(["KaTeX", "MathJax"] as const)("a live preview in %s", (name) => {
  const PAGE = `<label>Formula <textarea id=source onkeyup="draw(this.value)"></textarea></label>
    <button onclick="draw('a^2 + b^2')">Show an example</button>
    <div id=preview></div>
    <script>
      async function draw(tex) {
        // A formula that is half typed does not parse.
        try { await render(tex); window.drawn = tex; } catch {}
      }
    </script>${RENDERERS[name]}`;

  test("follows typed TeX on keyup", async ({ stage, mount }) => {
    await mount(PAGE);
    const tex = String.raw`\frac{α}{2} + \sqrt{x_1}`;
    expect(await stage.type("Formula textbox", tex)).not.toMatch(WAITING);
    await expect.poll(() => stage.state("window.drawn")).toBe(tex);
  });

  test("a formula that a click draws is a change", async ({ stage, mount }) => {
    await mount(PAGE);
    await stage.state(`draw("x")`);
    const answer = await stage.click("Show an example");
    await expect.poll(() => stage.state("window.drawn")).toBe("a^2 + b^2");
    expect(answer).not.toMatch(UNCHANGED);
    expect(answer).not.toMatch(WAITING);
  });
});
