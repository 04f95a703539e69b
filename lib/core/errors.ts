// The one place where a failure in Rust gets its JavaScript class, and where a signal cancels a call.
import type { Cancel } from "../../native/index.cjs";
import { native } from "./native.js";

/** A failure in the browser, whose message may be shown to a model. */
export class DriverError extends Error {
  override name = "DriverError";
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The addon puts a code on the first line of a message. Anything else is a bug, and stays as it is. */
export function fromNative(error: unknown): unknown {
  const [, code, message] =
    /^(option|browser|setup)\n(.*)$/s.exec((error as Error | undefined)?.message ?? "") ?? [];
  if (message === undefined) return error;
  if (code === "option") return new TypeError(message);
  return code === "browser" ? new DriverError(message) : new Error(message);
}

/** Makes a call into the addon. If the signal fires, the call is cancelled and rejects with the signal's reason. */
export async function callNative<T>(call: (cancel?: Cancel) => Promise<T>, signal?: AbortSignal): Promise<T> {
  signal?.throwIfAborted();
  const cancel = signal && new (native().Cancel)();
  const abort = (): void => cancel?.cancel();
  signal?.addEventListener("abort", abort);
  try {
    return await call(cancel);
  } catch (error) {
    signal?.throwIfAborted();
    throw fromNative(error);
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
