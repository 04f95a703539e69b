import { Driver } from "../core/driver.js";
import { callNative } from "../core/errors.js";
import type { RunSettings } from "../generated/recorder.js";
import { native } from "../core/native.js";
import { driverScripts, recorderScript } from "../core/page-scripts.js";
import { encode, environment } from "./environment.js";
import { exportTarget, type OtelOptions } from "./otel.js";
import { Run, type RunListeners } from "./run.js";

/** A driver, or the URL of a browser that something else drives. */
export type RecordSource = Driver | { cdpUrl: string };

/** What a run stores, where, and its listeners. */
export interface RecordOptions extends RunSettings, RunListeners {
  /** Sends the stored run as OpenTelemetry spans when it ends. Default: if the environment names an OTLP endpoint. */
  otel?: boolean | OtelOptions;
}

function check(source: RecordSource, options: RecordOptions): void {
  if (!(source instanceof Driver) && typeof source?.cdpUrl !== "string") {
    throw new TypeError("The source must be a FollowspotDriver or { cdpUrl }. Was `launch` awaited?");
  }
  if (typeof options?.task !== "string") throw new TypeError("task must be a string");
  for (const name of ["onFlag", "onStep"] as const) {
    if (options[name] !== undefined && typeof options[name] !== "function") {
      throw new TypeError(`${name} must be a function`);
    }
  }
}

/**
 * Starts recording a Steplight run. A wrong option is a `TypeError`, and an unreachable `cdpUrl` an error.
 * Anything else that prevents recording is reported on stderr, and gives a run whose `recording` is false.
 */
export async function record(source: RecordSource, options: RecordOptions): Promise<Run> {
  check(source, options);
  const { otel: otelOption, onFlag, onStep, ...settings } = options;
  const otel = exportTarget(otelOption);
  const isDriver = source instanceof Driver;
  const driver = isDriver
    ? source.handle
    : await callNative(() => native().watchBrowser(source.cdpUrl, driverScripts));
  let run: Run | undefined;
  const release = (): unknown => (isDriver ? run && source.runs.delete(run) : driver.close());
  const setup = { otel, release, onFlag, onStep };
  try {
    const wake = (): void => run?.takeNotices();
    const handle = await callNative(() =>
      native().startRun(driver, recorderScript, encode(settings), environment(), !!onStep, wake),
    );
    run = new Run(handle, setup);
    if (isDriver) source.runs.add(run);
    // The first step may be there already, and the caller's listeners may name the run.
    setImmediate(wake);
  } catch (error) {
    await release();
    if (error instanceof TypeError) throw error;
    run = new Run(undefined, setup);
    run.warn("nothing is recorded", error);
  }
  return run;
}

/** Records a block. The run ends as `success`, or as `failed` if the block throws; the error is rethrown. */
export async function recording<T>(
  source: RecordSource,
  options: RecordOptions,
  block: (run: Run) => T | Promise<T>,
): Promise<T> {
  if (typeof block !== "function") throw new TypeError("recording takes a function as its third argument");
  const run = await record(source, options);
  try {
    return await block(run);
  } catch (error) {
    await run.reportError(error);
    await run.end("failed");
    throw error;
  } finally {
    await run.end();
  }
}
