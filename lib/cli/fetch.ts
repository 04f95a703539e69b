import { webFetch } from "../fetch/index.js";
import { native } from "../native.js";
import { inert } from "../timeline.js";
import {
  type Command,
  complain,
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
    // A person who types a local address means it. One who types a public address has not agreed to more.
    allowPrivateNetwork: values["allow-private"] || native().namesLocalHost(url),
  };
  const page = await webFetch({ url, selector: values.selector, extractText: !values.all }, options);

  if (values.json) printJson(page);
  else if (page.error) complain(`${page.message}: ${page.details}`);
  else print(inert(page.content));
  return page.error ? EXIT.failed : EXIT.ok;
};
