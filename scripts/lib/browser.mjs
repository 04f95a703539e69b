// Installs Chromium for the tests and the demo, on a machine that has none.
import { existsSync, readFileSync } from "node:fs";
import { attempt, fail, run } from "./shell.mjs";

/** Asks the product's own discovery, so it needs a build. */
function browserFound() {
  const probe = `require("./native/index.cjs").findBrowser()`;
  return attempt(process.execPath, ["-e", probe], { stdio: "ignore" }).status === 0;
}

/** Installs a browser if need be. One that discovery would not find is put in CHROME_PATH. */
export async function ensureBrowser() {
  if (browserFound()) return;
  if (process.env.CHROME_PATH) fail(`CHROME_PATH is ${process.env.CHROME_PATH}, where there is no browser.`);

  const isRoot = process.getuid?.() === 0;
  // Not Ubuntu, whose package only points to a snap.
  const debian =
    existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));
  if (isRoot && debian) {
    console.log("No Chrome, Chromium or Edge found. Installing Debian's chromium.");
    const env = { DEBIAN_FRONTEND: "noninteractive" };
    run("apt-get", ["update", "-qq"], { env });
    run("apt-get", ["install", "-qq", "--yes", "--no-install-recommends", "chromium", "fonts-liberation"], {
      env,
    });
    return;
  }

  const path = (await import("playwright-core")).chromium.executablePath();
  if (!existsSync(path)) {
    console.log(`No Chrome, Chromium or Edge found. Downloading Playwright's Chromium to ${path}`);
    const args = ["install", "--no-shell", ...(isRoot ? ["--with-deps"] : []), "chromium"];
    if (attempt("playwright-core", args).status !== 0) {
      fail("The download failed. Install Chrome, Chromium or Edge, or set CHROME_PATH to one.");
    }
  }
  process.env.CHROME_PATH = path;
}
