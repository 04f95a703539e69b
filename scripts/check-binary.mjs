// Fails if a Linux binary is not what its name says: `node scripts/check-binary.mjs <file.node>...`
import { fail, output } from "./lib/shell.mjs";

/** Node 20's own floor. AWS Lambda has 2.34. */
const OLDEST_GLIBC = 28;

const files = process.argv.slice(2);
if (files.length === 0) fail("Name the binaries to check.");
for (const file of files) {
  const needs = output("readelf", ["--wide", "--file-header", "--dynamic", "--version-info", file]);
  const glibc = Math.max(0, ...Array.from(needs.matchAll(/GLIBC_2\.(\d+)/g), ([, minor]) => Number(minor)));
  if (!needs.includes(file.includes("arm64") ? "AArch64" : "X86-64"))
    fail(`${file} is for another processor.`);
  if (file.includes("musl") && (glibc > 0 || needs.includes("libc.so.6"))) fail(`${file} needs glibc.`);
  if (glibc > OLDEST_GLIBC) fail(`${file} needs glibc 2.${glibc}, newer than 2.${OLDEST_GLIBC}.`);
}
