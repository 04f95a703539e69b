// A node's wrapper gets its prototypes from the frame that first touches it. That may be another frame than
// its own: the page may have moved the node, or node discovery may have reached it from a parent frame.

const { isPrototypeOf } = Object.prototype;

/** Makes `instanceof` true of a node from any frame, for `Node` and its subclasses. Only our world sees it. */
export function recognizeForeignNodes(): void {
  Object.defineProperty(Node, Symbol.hasInstance, {
    value(this: typeof Node, value: unknown): boolean {
      if (value instanceof Object) return isPrototypeOf.call(this.prototype, value);
      if (typeof value !== "object" || value === null) return false;
      for (let at = Object.getPrototypeOf(value); at; at = Object.getPrototypeOf(at)) {
        if (at[Symbol.toStringTag] === this.name) return true;
      }
      return false;
    },
  });
}
