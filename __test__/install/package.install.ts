// Installs the package as users do, into empty projects outside the checkout.
import { cp, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { scriptedModel } from "../../lib/testing.js";
import { test } from "../support/base.js";
import type { FixtureServer } from "../support/server.js";
import { checkout, gitUrl, Project } from "./project.js";

const NODES = [process.execPath, ...(process.env.OTHER_NODES?.split(delimiter) ?? [])];
const tool = (name: string): string => join(checkout.dir, "node_modules", ".bin", name);

let scratch: string;
let tarball: string;
let packed: { filename: string; unpackedSize: number; files: { path: string }[] };
const projects = {} as Record<"tarball" | "tarball with openai 7.33.0" | "git URL", Project>;

beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "followspot-install-"));
  [packed] = JSON.parse(await checkout.ok("npm", ["pack", "--json", "--pack-destination", scratch]));
  tarball = join(scratch, packed.filename);
  const create = (name: string, ...install: string[]) => Project.create(join(scratch, name), install);
  // A bare `openai@7` may resolve to an older release whose `engines` admit this Node.
  const latest = `openai@${JSON.parse(await checkout.ok("npm", ["view", "openai@7", "version", "--json"]))
    .toSorted(new Intl.Collator("en", { numeric: true }).compare)
    .at(-1)}`;
  projects.tarball = await create("tarball", "--ignore-scripts", tarball, latest);
  projects["tarball with openai 7.33.0"] = await create(
    "oldest",
    "--ignore-scripts",
    tarball,
    "openai@7.33.0",
  );
  projects["git URL"] = await create("git", await gitUrl(join(scratch, "repository")), "openai@7");
});

afterAll(() => rm(scratch, { recursive: true, force: true }));

/** Runs the README's first example as it stands, but on a local page and against a local, scripted API. */
async function readmeExample(project: Project, server: FixtureServer, node: string): Promise<void> {
  const url = server.page("<title>Example</title><h1>A local heading</h1>");
  const model = scriptedModel([{ navigate: { url } }, { get_page_text: {} }, ({ text }) => text]);
  server.route("/v1/responses", async (_, response, { body }) => {
    const answer = await model.responses.create(JSON.parse(body));
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  const example = /```[jt]s\n(.*?)```/s.exec(await checkout.read("README.md"))![1]!;
  await project.write("agent.mjs", example.replaceAll("example.com", "127.0.0.1"));
  const env = { OPENAI_API_KEY: "none", OPENAI_BASE_URL: server.url("/v1") };

  expect(await project.ok(node, ["agent.mjs"], env)).toContain("A local heading");
  const run = JSON.parse(await project.ok(node, ["node_modules/.bin/followspot", "show", "--json"]));
  expect(run.status).toBe("success");
  expect(run.steps).toContainEqual(expect.objectContaining({ kind: "navigate", url }));
}

/** A program that prints what the model is told about a ref that does not exist. */
function badClick(format: "mjs" | "cjs"): string {
  const imports = Object.entries({
    followspot: "FollowspotDriver, createBrowserToolset",
    "followspot/testing": "scriptedModel",
    "openai/helpers/responses-tool-runner": "ResponsesToolRunner",
  }).map(([from, names]) =>
    format === "mjs" ? `import { ${names} } from "${from}";` : `const { ${names} } = require("${from}");`,
  );
  return `${imports.join("\n")}
    FollowspotDriver.launch().then(async (driver) => {
      const model = scriptedModel([{ click: { target: "e999" } }, ({ text }) => text]);
      const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
      console.log((await runner.run(model, { model: "any", store: false, input: "Click." })).output_text);
      await driver.close();
    });`;
}

/** The SDK puts "Browser operation failed." in place of an error that is not its own BrowserError. */
const OUR_MESSAGE = /\bref\b/i;

describe.each(["tarball", "tarball with openai 7.33.0", "git URL"] as const)("from the %s", (source) => {
  test.for(NODES)("the README's example runs on %s", (node, { server }) =>
    readmeExample(projects[source], server, node),
  );

  test.for(["mjs", "cjs"] as const)("errors reach the model from a .%s file", async (format) => {
    await projects[source].write(`click.${format}`, badClick(format));
    for (const node of NODES)
      expect(await projects[source].ok(node, [`click.${format}`])).toMatch(OUR_MESSAGE);
  });

  test("the declarations type-check in both formats", async () => {
    const files = ["types.mts", "types.cts"];
    const wrong = `// @ts-expect-error\nvoid FollowspotDriver.launch({ headless: "no" });`;
    for (const file of files) await projects[source].write(file, `${badClick("mjs")}\n${wrong}`);
    const types = ["--typeRoots", join(checkout.dir, "node_modules/@types"), "--types", "node"];
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", ...types];
    await expect(projects[source].ok(tool("tsc"), [...flags, ...files])).resolves.toBe("");
  });
});

describe("the tarball", () => {
  test("is small, holds one binary and no sources, and has no install script or dependency", async () => {
    const paths = packed.files.map(({ path }) => path);
    expect(packed.unpackedSize).toBeLessThan(15_000_000);
    expect(paths.filter((path) => path.endsWith(".node"))).toHaveLength(1);
    expect(paths.filter((path) => /\.rs$|(?<!\.d)\.ts$/.test(path))).toEqual([]);
    const manifest = JSON.parse(await projects.tarball.read("node_modules/followspot/package.json"));
    expect(Object.keys(manifest.scripts).filter((name) => /^(pre|post)?install$/.test(name))).toEqual([]);
    expect(manifest.dependencies).toBeUndefined();
  });

  test("holds every page under docs/ that the README links to", async () => {
    const links = (await checkout.read("README.md")).match(/(?<=\]\()docs\/[^)#]+/g);
    expect(packed.files.map(({ path }) => path)).toEqual(expect.arrayContaining(links!));
  });

  test("passes publint and arethetypeswrong", async () => {
    expect(await checkout.ok(tool("publint"), ["run", "--strict", tarball])).not.toMatch(/Errors|Warnings/);
    expect(await checkout.ok(tool("attw"), [tarball])).toContain("No problems found");
  });

  test.for(["esm", "cjs"] as const)("works inside an application's %s bundle", async (format) => {
    const { dir } = projects.tarball;
    const outfile = join(dir, "out", format === "esm" ? "app.mjs" : "app.cjs");
    const stdin = { contents: badClick("mjs"), resolveDir: dir };
    await build({ stdin, outfile, format, bundle: true, platform: "node", logLevel: "error" });
    expect(await projects.tarball.ok(process.execPath, [outfile])).toMatch(OUR_MESSAGE);
  });

  test.for(["forks", "threads"])("runs the example vitest project in the %s pool", async (pool) => {
    const project = new Project(join(scratch, "vitest"));
    await cp(join(checkout.dir, "examples/vitest"), project.dir, { recursive: true });
    await project.ok("npm", ["install", "--prefer-offline", "--ignore-scripts", tarball]);
    expect(await project.ok("npm", ["test", "--", `--pool=${pool}`])).toMatch(/Tests +\d+ passed/);
  });
});

describe("a broken installation names the cause and the fix", () => {
  async function errors(project: Project): Promise<string[]> {
    const printed = [];
    for (const format of ["mjs", "cjs"] as const) {
      await project.write(`click.${format}`, badClick(format).replace(/^.*"openai\/.*$/m, ""));
      printed.push((await project.run(process.execPath, [`click.${format}`])).stderr);
    }
    const doctor = await project.run(process.execPath, ["node_modules/.bin/followspot", "doctor"]);
    expect(doctor.code).toBe(1);
    return [...printed, doctor.stdout];
  }

  test.for([
    [[], /openai is not installed.*npm install openai@7/],
    [["openai@6"], /openai 6\.[\d.]+ is installed.*npm install openai@7/],
  ] as const)("with %j for an SDK", async ([sdk, message], { tmp }) => {
    const project = await Project.create(tmp, ["--legacy-peer-deps", "--ignore-scripts", tarball, ...sdk]);
    for (const printed of await errors(project)) expect(printed).toMatch(message);
  });

  test.for([
    [
      "missing",
      (path: string) => rm(path),
      /no native binary for this platform: the package followspot-\w+-\w+/,
    ],
    ["damaged", (path: string) => writeFile(path, "not a library"), /will not load: .*\n.*It is damaged/],
  ] as const)("with a %s binary", async ([, harm, message], { tmp }) => {
    const project = await projects.tarball.copy(tmp);
    await harm(await binaryOf(project));
    for (const printed of await errors(project)) expect(printed).toMatch(message);
  });

  test.runIf(process.platform === "linux")("with a binary that needs a newer glibc", async ({ tmp }) => {
    const project = await projects.tarball.copy(tmp);
    const path = await binaryOf(project);
    await writeFile(path, (await readFile(path, "latin1")).replace("GLIBC_2.17\0", "GLIBC_2.99\0"), "latin1");
    for (const printed of await errors(project)) expect(printed).toMatch(/built for glibc 2\.99/);
  });
});

async function binaryOf({ dir }: Project): Promise<string> {
  const folder = join(dir, "node_modules/followspot/native");
  return join(
    folder,
    (await readdir(folder)).find((name) => name.endsWith(".node"))!,
  );
}
