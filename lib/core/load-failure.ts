// napi's loader blames an npm bug whatever went wrong, and chains the real failures behind that message.

const BUILD = "or build it with Rust by installing followspot from its git repository";

function causeChain(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causeChain(error.cause)] : [];
}

/** Says why the addon did not load, and what to do about it. */
export function explainLoadFailure(error: unknown): string {
  const failures = causeChain(error);
  const match = (pattern: RegExp): string | undefined =>
    failures.map(({ message }) => pattern.exec(message)?.[1]).find(Boolean);

  // The loader's copies of the failures have no `code`.
  const refused = failures.find(
    ({ message }) => !message.startsWith("Cannot find") && /\.node\b|addons is disabled/.test(message),
  );
  if (refused) return `followspot's native binary will not load: ${refused.message}\n${remedy(refused)}`;

  if (match(/^Cannot find module '(followspot\/package\.json)'/)) {
    return (
      "followspot's code was bundled, but its native binary cannot be. Mark followspot as external in " +
      "your bundler, and deploy node_modules/followspot with the bundle."
    );
  }
  const missing = match(/^Cannot find module '(followspot-(?!wasm|darwin-universal)[\w-]+)'/);
  if (missing) {
    return (
      `followspot has no native binary for this platform: the package ${missing} is not installed. ` +
      "This happens when node_modules or a tarball comes from another platform, when optional " +
      "dependencies are omitted, and when npm before 11.3 leaves other platforms out of the lock file. " +
      `Delete node_modules and the lock file and install again on this platform, ${BUILD}.`
    );
  }
  const cause =
    match(/^(Unsupported .*|Native binding package version mismatch.*)/) ?? failures.at(-1)?.message;
  return `followspot's native binary will not load: ${cause}\nInstall followspot again, ${BUILD}.`;
}

function remedy({ message }: Error): string {
  if (message.includes("addons is disabled")) return "Run Node without --no-addons, or with --allow-addons.";
  const glibc = /GLIBC_([\d.]+)/.exec(message)?.[1];
  if (glibc) {
    return `It was built for glibc ${glibc}, and this system's is older. Build or pack it on this system.`;
  }
  if (/ld-linux|libc\.musl|symbol not found/.test(message)) {
    return `It was built for another C library (glibc or musl). Install followspot on this system, ${BUILD}.`;
  }
  return `It is damaged, or was built for another system. Install followspot again on this one, ${BUILD}.`;
}
