import { webFetch, type WebFetchOptions, type WebFetchParams } from "../../lib/index.js";

export const LOCAL = { allowPrivateNetwork: true };

export const paragraph = (number: number): string =>
  `Paragraph ${number} tells, at some length and with a few commas, how the harbour wall was mended, ` +
  "who paid for the work, and why it took all winter.";

export const paragraphs = (count = 6): string =>
  Array.from({ length: count }, (_, number) => `<p>${paragraph(number)}</p>`).join("");

/** Wraps content in a site's menu and footer, whose words are all "Chrome". */
export const site = (content: string, head = ""): string => `<title>Harbour reopens</title>${head}
  <nav><a href="/news">Chrome news</a> <a href="/sport">Chrome sport</a></nav>
  ${content}
  <footer>Chrome footer</footer>`;

export const ARTICLE = site(`<article><h1>Harbour reopens</h1>${paragraphs()}</article>`);

type Target = string | WebFetchParams;

const attempt = (target: Target, options?: WebFetchOptions) =>
  webFetch(typeof target === "string" ? { url: target } : target, options);

/** Fetches from the fixture server, and throws if that fails. */
export async function fetched(target: Target, options: WebFetchOptions = {}) {
  const result = await attempt(target, { ...LOCAL, ...options });
  if (result.error) throw new Error(`${result.message}: ${result.details}`);
  return result;
}

/** Fetches with exactly these options, and throws if that succeeds. */
export async function failed(target: Target, options: WebFetchOptions = LOCAL) {
  const result = await attempt(target, options);
  if (!result.error) throw new Error(`The fetch gave: ${result.content}`);
  return result;
}
