// Ids for nodes. An id is never given twice in a document, and keeps no node alive.

/** An element, a text, or a stretch of a long text. */
export type Place = Node | Range;

const ids = new WeakMap<Place, number>();
const places = new Map<number, WeakRef<Place>>();
const stretches = new WeakMap<Text, Map<number, Range>>();
let last = 0;
let sweepAt = 50_000;

export function idOf(place: Place): number {
  let id = ids.get(place);
  if (id === undefined) {
    id = ++last;
    ids.set(place, id);
    places.set(id, new WeakRef(place));
    if (places.size > sweepAt) sweep();
  }
  return id;
}

function sweep(): void {
  for (const [id, place] of places) if (!place.deref()) places.delete(id);
  sweepAt = Math.max(sweepAt, places.size * 2);
}

/** The one range for the stretch of `text` from `start`, which lives as long as the text. */
export function stretchOf(text: Text, start: number, end: number): Range {
  const known = stretches.get(text) ?? new Map<number, Range>();
  const range = known.get(start) ?? new Range();
  stretches.set(text, known.set(start, range));
  range.setStart(text, start);
  range.setEnd(text, end);
  return range;
}

export const nodeIn = (place: Place): Node => (place instanceof Range ? place.startContainer : place);

/** What an id names, if that is still in this document. */
export function placeOf(id: number): Place | undefined {
  const place = places.get(id)?.deref();
  const node = place && nodeIn(place);
  return node?.isConnected && node.ownerDocument === document ? place : undefined;
}

/** What an id names, even if it has left the document. */
export const formerPlaceOf = (id: number): Place | undefined => places.get(id)?.deref();
