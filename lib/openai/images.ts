// Hands a capture to the model, inline or as a file that the application uploads.
import { BrowserError, type BrowserResult } from "openai/helpers/browser";
import type { ScreenshotOptions } from "../core/options.js";
import { withTimeout } from "./timeout.js";

/** `close()` waits no longer than this for the application's `release`. */
const RELEASE_TIMEOUT_MS = 1000;

export class Images {
  readonly #options: ScreenshotOptions;
  readonly #timeout: number;
  readonly #uploaded: string[] = [];
  #closed: Promise<void> | undefined;

  constructor(options: ScreenshotOptions, timeout: number) {
    this.#options = options;
    this.#timeout = timeout;
  }

  async content(
    member: "screenshot" | "zoom",
    dataUrl: string,
    signal?: AbortSignal,
  ): Promise<BrowserResult<"zoom">> {
    const { detail, zoomDetail, cacheBreakpoint } = this.#options;
    return {
      type: "input_image",
      detail: (member === "zoom" ? zoomDetail : detail) ?? "original",
      ...(await this.source(dataUrl, signal)),
      ...(cacheBreakpoint ? { prompt_cache_breakpoint: { mode: "explicit" } } : {}),
    };
  }

  async source(dataUrl: string, signal?: AbortSignal): Promise<{ file_id: string } | { image_url: string }> {
    return this.#options.upload ? { file_id: await this.#upload(dataUrl, signal) } : { image_url: dataUrl };
  }

  async #upload(dataUrl: string, signal: AbortSignal | undefined): Promise<string> {
    const [, mimeType = "", data = ""] = dataUrl.split(/:|;base64,/);
    const store = async (): Promise<string> => {
      const id: unknown = await this.#options.upload?.(Buffer.from(data, "base64"), mimeType);
      if (typeof id !== "string" || !id.trim()) throw new TypeError("screenshot.upload returned no file id");
      this.#uploaded.push(id);
      // An upload can outlast its call, and the driver too.
      if (this.#closed) await this.#release();
      return id;
    };
    try {
      return await withTimeout(store(), this.#timeout, signal);
    } catch (cause) {
      signal?.throwIfAborted();
      throw Object.assign(new BrowserError("The image could not be stored. Try again, or read the page."), {
        cause,
      });
    }
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#release());
  }

  async #release(): Promise<void> {
    const released = this.#uploaded.splice(0).map(async (id) => this.#options.release?.(id));
    await withTimeout(Promise.allSettled(released), RELEASE_TIMEOUT_MS).catch(() => {});
  }
}
