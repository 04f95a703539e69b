// How long to wait before an HTTP request is sent again.

/** In milliseconds: what `Retry-After` asks for, else an exponential backoff with jitter. `attempt` starts at 0. */
export function retryDelay(retryAfter: string | null | undefined, attempt: number): number {
  const text = retryAfter ?? "";
  const asked = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return asked >= 0 ? asked : 250 * 2 ** attempt * (1 + Math.random());
}
