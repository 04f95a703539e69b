import { webFetch } from "../fetch/web-fetch.js";
import { native } from "../core/native.js";
import { escapeControls } from "../recorder/timeline.js";
import {
  type Command,
  printError,
  count,
  EXIT,
  flag,
  parse,
  print,
  printJson,
  text,
  UsageError,
} from "./command.js";

const OPTIONS = {
  markdown: flag,
  selector: text,
  all: flag,
  "max-chars": text,
  timeout: text,
  "allow-private": flag,
};

export const command: Command = async (args) => {
  const { values, positionals } = parse(args, OPTIONS, 1);
  const [url] = positionals;
  if (!url) throw new UsageError("fetch needs an address");
  const options = {
    format: values.markdown ? ("markdown" as const) : undefined,
    maxChars: count("max-chars", values["max-chars"]),
    timeoutMs: count("timeout", values.timeout),
    // A local URL that the user typed is allowed. A public one must not lead to the private network.
    allowPrivateNetwork: values["allow-private"] || native().namesLocalHost(url),
  };
  const page = await webFetch({ url, selector: values.selector, extractText: !values.all }, options);

  if (values.json) printJson(page);
  else if (page.error) printError(`${page.message}: ${page.details}`);
  else print(escapeControls(page.content));
  return page.error ? EXIT.failed : EXIT.ok;
};
