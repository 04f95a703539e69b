const wellFormed = (_: string, value: unknown): unknown =>
  typeof value === "string" ? value.toWellFormed() : value;

/** One JSON string crosses the protocol several times faster than the value would. */
export function encode(value: unknown): string {
  const json = JSON.stringify(value ?? null);
  return json.includes("\\ud") ? JSON.stringify(value, wellFormed) : json;
}
