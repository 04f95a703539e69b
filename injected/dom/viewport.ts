// The viewport, and what scrolls.

export const scrolls = (overflow: string): boolean => overflow === "auto" || overflow === "scroll";
export const pageScroller = (): Element => document.scrollingElement ?? document.documentElement;
export const scrollsVertically = (element: Element): boolean =>
  element.scrollHeight > element.clientHeight && scrolls(getComputedStyle(element).overflowY);

/** The root's overflow, or else the body's, belongs to the viewport and clips no box. */
export function viewportOverflowSource(): Element {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" ? (document.body ?? root) : root;
}

/** The part of a box that is in the viewport. Its width or height is not positive if there is none. */
export function clipToViewport({ left, top, right, bottom }: DOMRect): DOMRect {
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, innerWidth) - x, Math.min(bottom, innerHeight) - y);
}
