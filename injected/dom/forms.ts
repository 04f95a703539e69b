// A form's fields shadow its properties, even in an isolated world: with `<input name="children">`,
// `form.children` is that input. The build passes every value that may be a form through `unshadowed`
// before a property of it is used (scripts/lib/unshadow-forms.mjs), so no source file has to.

const THROUGH_PROTOTYPE: ProxyHandler<object> = {
  get(form, key) {
    const value: unknown = Reflect.get(Object.getPrototypeOf(form), key, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
  set: (form, key, value) => Reflect.set(Object.getPrototypeOf(form), key, value, form),
  has: (form, key) => key in Object.getPrototypeOf(form),
};

/** A view of a form without its fields, or any other value as it is. The form may be another frame's. */
export function unshadowed(value: { [Symbol.toStringTag]?: string } | null | undefined): unknown {
  return value?.[Symbol.toStringTag] === "HTMLFormElement" ? new Proxy(value, THROUGH_PROTOTYPE) : value;
}
