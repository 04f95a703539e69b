// The links of an image map, which have no boxes of their own.
import { boxOf } from "./tree.js";

export function imageOf(area: HTMLAreaElement): HTMLImageElement | undefined {
  const name = area.closest("map")?.name;
  return [...document.images].find((image) => image.useMap === `#${name}`);
}

/** The box around the area's shape; an empty one if its image is not visible. */
export function areaBox(area: HTMLAreaElement): DOMRect {
  const image = imageOf(area);
  if (!image?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return new DOMRect();
  const whole = boxOf(image);
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  if (numbers.length < 3) return whole;
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, at) => at % 2 === 0);
  const ys = corners.filter((_, at) => at % 2 === 1);
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(whole.x + left, whole.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}
