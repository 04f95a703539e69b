// For the scripts that run in the page's own world.

type Method = (...values: unknown[]) => unknown;

/** Routes calls of a method through `apply`, if the browser has it. It still looks native to the page. */
export function intercept(
  owner: object | undefined,
  name: string,
  apply: (method: Method, self: unknown, values: unknown[]) => unknown,
): void {
  const method = owner && (Reflect.get(owner, name) as Method | undefined);
  if (method) Reflect.set(owner, name, new Proxy(method, { apply }));
}

/** Tells `listener` of each call of a method, which then goes ahead. */
export function onCall(
  owner: object | undefined,
  name: string,
  listener: (...values: never[]) => unknown,
): void {
  intercept(owner, name, (method, self, values) => {
    Reflect.apply(listener, undefined, values);
    return Reflect.apply(method, self, values);
  });
}
