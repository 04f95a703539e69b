// The functions that Rust can call, which each bundle adds to.

/** `null` in Rust's types is any result that encodes as that. */
type Result<T> = T | (null extends T ? void : never);

/** What implements a table that Rust's `page_functions!` has generated: `[arguments, result]` by name. */
export type Implementation<Table> = {
  [Name in keyof Table]: Table[Name] extends [infer Arguments, infer T]
    ? (...values: Arguments extends unknown[] ? Arguments : []) => Result<T> | Promise<Result<T>>
    : never;
};

export const functions = new Map<string, (...values: unknown[]) => unknown>();

/** A bundle may be evaluated twice in a document. Returns false the second time, and keeps the first's functions. */
export function register<Table>(implementation: Implementation<Table>): boolean {
  const entries = Object.entries<(...values: unknown[]) => unknown>(implementation as never);
  if (entries.some(([name]) => functions.has(name))) return false;
  for (const [name, run] of entries) functions.set(name, run);
  return true;
}
