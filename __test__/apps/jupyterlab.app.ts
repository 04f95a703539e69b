// JupyterLab, judged by the files on disk and by its own `jupyterapp` object.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { JUPYTER_TOKEN, jupyterLab } from "./harness/applications.js";
import {
  type AppServer,
  becomes,
  expect,
  never,
  type Session,
  shows,
  startedOrLoading,
  testOn,
} from "./harness/index.js";

const test = testOn(jupyterLab);

const CODE = `def evens(limit):
    found = []
    for n in range(limit):
        if n % 2 == 0:
            found.append(n)
    return found

print("evens:", evens(7))`;

const WIDGET = "jupyterapp.shell.currentWidget";
const TITLE = `${WIDGET}.title.label`;
const CELLS = `${WIDGET}.content.model.toJSON().cells`;
const FOCUSED_VALUE = "document.activeElement.value";
const SELECTED_FILE = `document.querySelector(".jp-DirListing-item.jp-mod-selected .jp-DirListing-itemText").innerText`;
const TERMINAL_LINE = `((buffer) => buffer.getLine(buffer.cursorY).translateToString(true))(${WIDGET}.content._term.buffer.active)`;

const file = (backend: AppServer, path: string) => () => readFile(join(backend.folder, "work", path), "utf8");

let workspaces = 0;

/** Opens a new workspace, so that no test restores another's tabs. */
async function open(app: Session): Promise<string> {
  const path = `/lab/workspaces/w${++workspaces}?token=${JUPYTER_TOKEN}`;
  const answer = await app.navigate(path, becomes("document.title", expect.stringContaining("JupyterLab")));
  await app.until(
    `${TITLE} === "Launcher" && !document.getElementById("jupyterlab-splash") && ${shows("archive")}`,
  );
  return answer;
}

test("start-up is not answered as a loaded, blank page", async ({ app }) => {
  expect(await open(app)).toMatch(startedOrLoading("Kernel"));
});

test("write a function in a new notebook, run it, and save the notebook", async ({ app, backend }) => {
  await open(app);
  await app.click("button Python 3 Notebook", becomes(TITLE, "Untitled.ipynb"));
  await app.until(`${WIDGET}.sessionContext.kernelDisplayStatus === "idle"`);
  await app.type("textbox", CODE, becomes(`${CELLS}[0].source`, CODE));
  await app.key("Shift+Enter", becomes(`${CELLS}[0].outputs[0].text`, "evens: [0, 2, 4, 6]\n"));

  await app.select("select Cell type", ["SQL"], never(`${CELLS}[1].cell_type !== "code"`));
  await app.select("select Cell type", ["Markdown"], becomes(`${CELLS}[1].cell_type`, "markdown"));
  await app.click("button Save checkpoint", becomes(shows("Rename file")));
  await app.type("textbox File name", "evens.ipynb", becomes(FOCUSED_VALUE, "evens.ipynb"));
  const saved = async () => JSON.parse(await file(backend, "evens.ipynb")()).cells[0].source.join("");
  await app.click("button Rename and Save", becomes(saved, CODE));
});

test("replace a script's code, and save it from the menu", async ({ app, backend }) => {
  await open(app);
  await app.click("script.py", becomes(SELECTED_FILE, "script.py"));
  await app.key("Enter", becomes(`${WIDGET}.content.model.toString()`, "pass\n"));
  await app.type("textbox", CODE, becomes(`${WIDGET}.content.model.toString()`, CODE));
  await app.click("menuitem File", becomes(shows("Save Python File")));
  await app.click("menuitem Save Python File Ctrl+S", becomes(file(backend, "script.py"), CODE));
});

test("write a file from a terminal", async ({ app, backend }) => {
  await open(app);
  await app.click("button Terminal", becomes(TERMINAL_LINE, expect.stringMatching(/^[#$] ?$/)));
  const command = "echo $((6 * 7)) > ~/work/answer.txt";
  await app.type(null, command, becomes(TERMINAL_LINE, expect.stringContaining(command)));
  await app.key("Enter", becomes(file(backend, "answer.txt"), "42\n"));
});

test("rename a report, and drag it into a folder", async ({ app, backend }) => {
  await open(app);
  await app.click("report.txt", becomes(SELECTED_FILE, "report.txt"));
  await app.key("F2", becomes(FOCUSED_VALUE, "report.txt"));
  await app.type(null, "sales", becomes(FOCUSED_VALUE, "sales.txt"));
  await app.key("Enter", becomes(file(backend, "sales.txt"), "Sales rose.\n"));
  await app.until(shows("sales.txt"));

  const moved = () => existsSync(join(backend.folder, "work/archive/sales.txt"));
  const from = await app.point("sales.txt");
  await app.drag(from, { x: from.x, y: 5000 }, never(moved));
  const answer = await app.drag(from, await app.point("archive"), becomes(moved));
  expect(answer, "The answer names what is under each end").toMatch(/sales\.txt[^]*archive/);
});

test("upload a table, and change the delimiter that it is shown with", async ({ app, backend }) => {
  await open(app);
  const csv = "city;count\nLima;3\n";
  await app.upload("button Upload Files", "cities.csv", csv, becomes(file(backend, "cities.csv"), csv));
  await app.until(`${TITLE} === "cities.csv" && ${shows("Delimiter")}`);
  // The table is drawn on a canvas.
  await app.select("select Delimiter", [";"], becomes(`${WIDGET}.content.delimiter`, ";"));
});
