#!/usr/bin/env node
// `npx followspot`. Commands load on demand, so that help and `doctor` work in a broken installation.
import { runtimeRequire } from "../core/native.js";
import { type Command, printError, EXIT, print, printJson, UsageError } from "./command.js";

const COMMANDS: Record<string, { load: () => Promise<{ command: Command }>; usage: string; help: string }> = {
  fetch: {
    load: () => import("./fetch.js"),
    usage: "fetch <url>",
    help: `Print a page's main content, after its JavaScript has run

  --markdown         Keep headings, lists, tables, code and links
  --selector <css>   Only the text of what this matches
  --all              The whole page's text; with --json, its links and images too
  --max-chars <n>    Cut the content here (default 100000)
  --timeout <ms>     Give up after this long (default 30000)
  --allow-private    Admit names and redirects that lead to a private network
  --json             The whole result, or the failure, as JSON

localhost and private IP addresses work as typed, without --allow-private.`,
  },
  record: {
    load: () => import("./record.js"),
    usage: "record --cdp-url <url> --task <text>",
    help: `Record a browser that any agent drives, until Ctrl-C

  --cdp-url <url>    The browser's debugging address, such as http://127.0.0.1:9222
  --task <text>      What the agent was asked to do
  --dir <folder>     Where runs are kept (default: STEPLIGHT_DIR, else .steplight/runs)
  --capture <level>  minimal, standard (the default) or full
  --json             One line of JSON for each step, then one for the run

It also ends when the browser closes. STEPLIGHT_PASSPHRASE or STEPLIGHT_ENCRYPTION_KEY encrypts the run.`,
  },
  show: {
    load: () => import("./show.js"),
    usage: "show [run]",
    help: `Print a run's timeline and flags

  [run]              A run's id or folder (default: the latest)
  --dir <folder>     Where runs are kept (default: STEPLIGHT_DIR, else .steplight/runs)
  --json             The run and its steps as JSON

An encrypted run needs STEPLIGHT_PASSPHRASE or STEPLIGHT_ENCRYPTION_KEY.
For snapshots, diffs, reports and checks, use the steplight CLI: npx steplight view`,
  },
  doctor: {
    load: () => import("./doctor.js"),
    usage: "doctor",
    help: `Check the binary, the browser, the OpenAI SDK and the recording policy

  --json             The checks as JSON`,
  },
};

const OVERVIEW = `Usage: followspot <command> [options]

${Object.values(COMMANDS)
  .map(({ usage, help }) => `  ${usage.padEnd(38)}${help.split("\n")[0]}`)
  .join("\n")}

Every command takes --help and --json. Exit codes: 0 done, 1 failed, 2 wrong usage.`;

const isHelp = (arg: string): boolean => arg === "--help" || arg === "-h";

async function main([name, ...args]: string[]): Promise<number> {
  if (name === undefined) {
    console.error(OVERVIEW);
    return EXIT.usage;
  }
  if (name === "help") return main([...args, "--help"]);
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  try {
    if (isHelp(name)) print(OVERVIEW);
    else if (name === "--version" || name === "-v")
      print(runtimeRequire()("followspot/package.json").version);
    else if (!command) throw new UsageError(`Unknown command '${name}'`);
    else if (args.some(isHelp)) print(`Usage: followspot ${command.usage} [options]\n\n${command.help}`);
    else return await (await command.load()).command(args);
    return EXIT.ok;
  } catch (error) {
    const { message } = error as Error;
    if (args.includes("--json")) printJson({ error: true, message });
    if (!(error instanceof UsageError)) {
      printError(message);
      return EXIT.failed;
    }
    printError(`${message}\nTry \`followspot ${command ? `${name} ` : ""}--help\`.`);
    return EXIT.usage;
  }
}

// A closed pipe, as with `| head`, is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});
process.exitCode = await main(process.argv.slice(2));
