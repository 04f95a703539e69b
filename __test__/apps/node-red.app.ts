// Node-RED, judged by its runtime's REST API, by the flows that it serves, and by the editor's `RED` object.
import { nodeRed } from "./harness/applications.js";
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

const test = testOn(nodeRed);

const FLOW = [
  { id: "orders", type: "tab", label: "Orders" },
  ...[
    { id: "in", type: "http in", name: "Entry", url: "/total", method: "get", wires: [["sum"]] },
    { id: "sum", type: "function", name: "Compute", func: "return msg;", outputs: 1, wires: [["out"]] },
    { id: "out", type: "http response", name: "Reply", wires: [] },
  ].map((node, index) => ({ ...node, z: "orders", x: 120 + 200 * index, y: 100 })),
];

const CODE = `let total = 0;
for (const n of [1, 2, 3]) {
    if (n > 1) {
        total += n;
    }
}
msg.payload = { total };
return msg;`;

const SELECTED = "RED.view.selection().nodes.map((node) => node.id)";
const EDITOR = `monaco.editor.getEditors().find((editor) => editor.getContainerDomNode().closest("#node-input-func-editor"))`;
const input = (name: string) => `document.getElementById("node-input-${name}").value`;

/** Reads a node as the runtime has it. */
const deployed = (backend: AppServer, id: string) => async () =>
  (await backend.json("/flows")).find((node: any) => node.id === id);

async function open(app: Session, backend: AppServer): Promise<string> {
  const headers = { "content-type": "application/json" };
  await backend.fetch("/flows", { method: "POST", headers, body: JSON.stringify(FLOW) });
  const answer = await app.navigate("/", becomes("document.title", expect.stringContaining("Node-RED")));
  await app.until(
    `${shows("Compute")} && !document.getElementById("red-ui-loading-progress").checkVisibility()`,
  );
  return answer;
}

/** Opens a node's form, which also starts Monaco's workers. */
async function edit(app: Session, name: string, id: string) {
  await app.click(name, becomes(SELECTED, [id]));
  await app.key("Enter", becomes(input("name"), name));
}

const deploy = (app: Session, backend: AppServer, id: string, properties: object) =>
  app.click("link Deploy", becomes(deployed(backend, id), expect.objectContaining(properties)));

test("start-up is not answered as a loaded, blank page", async ({ app, backend }) => {
  expect(await open(app, backend)).toMatch(startedOrLoading("Compute|Loading"));
});

test("write a function in Monaco, and deploy it", async ({ app, backend }) => {
  await open(app, backend);
  await edit(app, "Compute", "sum");
  await app.until(`${EDITOR}.hasTextFocus()`);
  await app.key("Control+a", becomes(`${EDITOR}.getSelection().isEmpty()`, false));
  await app.type(null, CODE, becomes(`${EDITOR}.getValue()`, CODE));
  await app.click("button Done", becomes(`RED.nodes.node("sum").func`, CODE));
  await deploy(app, backend, "sum", { func: CODE });
  await expect.poll(() => backend.json("/total"), { timeout: 10_000 }).toEqual({ total: 5 });
});

test("change an endpoint's method and URL", async ({ app, backend }) => {
  await open(app, backend);
  await edit(app, "Entry", "in");
  await app.select("select Method", ["TRACE"], never(`${input("method")} !== "get"`));
  await app.select("select Method", ["POST"], becomes(input("method"), "post"));
  await app.type("textbox URL", "/sum", becomes(input("url"), "/sum"));
  await app.click("button Done", becomes(`RED.nodes.node("in").url`, "/sum"));
  await deploy(app, backend, "in", { method: "post", url: "/sum" });
});

test("move a node, drag in a debug node, and wire the two together", async ({ app, backend }) => {
  await open(app, backend);
  await app.click("Compute", becomes(SELECTED, ["sum"]));
  // The node is already selected, so only its position changes.
  const start = await app.point("Compute");
  await app.drag(start, { x: start.x, y: start.y + 120 }, becomes(`RED.nodes.node("sum").y`, 220));

  const debugNodes = `RED.nodes.filterNodes({ type: "debug" }).length`;
  await app.drag(await app.point("debug"), { x: 720, y: 420 }, becomes(debugNodes, 1));

  // Both nodes are 120 px wide, with a port in the middle of each side.
  const [from, to] = [await app.point("Compute"), await app.point("debug 1")];
  const wires = `RED.nodes.filterLinks({ source: { id: "sum" } }).map((link) => link.target.type)`;
  await app.drag(
    { ...from, x: from.x + 60 },
    { ...to, x: to.x - 60 },
    becomes(wires, ["http response", "debug"]),
  );
  await deploy(app, backend, "sum", { y: 220, wires: [["out", expect.any(String)]] });
});

test("import a flow from a file, and deploy it", async ({ app, backend }) => {
  await open(app, backend);
  await app.click("Compute", becomes(SELECTED, ["sum"]));
  await app.key("Control+i", becomes(shows("Import nodes")));
  const flow = JSON.stringify([{ id: "billing", type: "tab", label: "Billing" }]);
  const imported = `RED.nodes.workspace("billing").label`;
  await app.click("button Import", never(shows("Import nodes"), false));
  const text = `document.getElementById("red-ui-clipboard-dialog-import-text").value`;
  await app.upload("a file to import", "billing.json", flow, becomes(text, flow));
  await app.click("button Import", becomes(imported, "Billing"));
  await deploy(app, backend, "billing", { label: "Billing" });
});
