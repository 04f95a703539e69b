import { spawnSync } from "node:child_process";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { fileOutcome, offering } from "../support/grants.js";
import { expect, test, toolsOf } from "../support/index.js";
import { browserPath } from "../support/running-browser.js";

afterEach(() => void vi.unstubAllEnvs());

const hasNamespaces = spawnSync("unshare", ["-Urm", "true"]).status === 0;

test.runIf(hasNamespaces)(
  "a snap hands over downloads, and its profile is gone after close()",
  async ({ server, tmp }) => {
    const [temp, hidden, common] = [
      join(tmp, "t"),
      join(tmp, "hidden"),
      join(tmp, "home/snap/chromium/common"),
    ];
    const [snap, chromePath] = [join(tmp, "snap/bin/chromium"), join(tmp, "chromium-browser")];
    const abandoned = join(common, "followspot-tmp-old");
    for (const folder of [temp, hidden, abandoned, join(snap, "..")])
      await mkdir(folder, { recursive: true });
    await writeFile(join(abandoned, "owner"), "");
    // In its own mount namespace, the browser sees `hidden` in place of the temporary folder.
    const confined = `mount --bind "${hidden}" "${temp}" && TMPDIR="${temp}" exec "${browserPath()}" "$@"`;
    await writeFile(snap, `#!/bin/sh\nexec unshare -Urm sh -c '${confined}' sh "$@"`, { mode: 0o755 });
    await writeFile(chromePath, `#!/bin/sh\nexec "${snap}" "$@"`, { mode: 0o755 });
    vi.stubEnv("TMPDIR", temp).stubEnv("HOME", join(tmp, "home"));

    const delivered: string[] = [];
    const deliver = async ({ path }) => void delivered.push(await readFile(path, "utf8"));
    const downloads = { resolveGrant: () => ({ accept: () => true, deliver }) };
    await using driver = await FollowspotDriver.launch({ chromePath, args: ["--no-sandbox"], downloads });
    const tools = toolsOf(createBrowserToolset(driver, offering("download_file")));
    await tools.call("navigate", {
      url: server.route("/a", { headers: { "content-disposition": "attachment" }, body: "a,b" }),
    });
    expect([await fileOutcome(tools, "download_file", "g"), delivered]).toEqual([
      "completed/completed",
      ["a,b"],
    ]);
    await driver.close();
    expect((await readdir(hidden)).filter((name) => name.startsWith("followspot"))).toEqual([]);
    await expect.poll(() => readdir(common)).toEqual([]);
  },
);
