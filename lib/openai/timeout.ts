/** Waits for an application's callback, which may never settle. Rejects after `ms`, or when the signal fires. */
export function withTimeout<T>(work: Promise<T>, ms: number, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      done();
      reject(signal?.aborted ? signal.reason : new Error(`A callback did not finish within ${ms} ms`));
    };
    const timer = setTimeout(stop, Math.min(ms, 2 ** 31 - 1));
    const done = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    };
    signal?.addEventListener("abort", stop);
    work.then(resolve, reject).finally(done);
    if (signal?.aborted) stop();
  });
}
