// Ids for nodes. An id is never given twice in a document, and keeps no node alive.

/** An element, a text node, or a chunk of a long text node. */
export type NodeOrRange = Node | Range;

const ids = new WeakMap<NodeOrRange, number>();
const byId = new Map<number, WeakRef<NodeOrRange>>();
const chunks = new WeakMap<Text, Map<number, Range>>();
let lastId = 0;
let sweepAt = 50_000;

export function idOf(target: NodeOrRange): number {
  let id = ids.get(target);
  if (id === undefined) {
    id = ++lastId;
    ids.set(target, id);
    byId.set(id, new WeakRef(target));
    if (byId.size > sweepAt) sweep();
  }
  return id;
}

function sweep(): void {
  for (const [id, target] of byId) if (!target.deref()) byId.delete(id);
  sweepAt = Math.max(sweepAt, byId.size * 2);
}

/** The range for the chunk of `text` from `start`. It is reused for as long as the text lives. */
export function chunkRange(text: Text, start: number, end: number): Range {
  const known = chunks.get(text) ?? new Map<number, Range>();
  const range = known.get(start) ?? new Range();
  chunks.set(text, known.set(start, range));
  range.setStart(text, start);
  range.setEnd(text, end);
  return range;
}

export const nodeOf = (target: NodeOrRange): Node =>
  target instanceof Range ? target.startContainer : target;

/** The id's node or range, if it is still in this document. */
export function resolveId(id: number): NodeOrRange | undefined {
  const target = byId.get(id)?.deref();
  const node = target && nodeOf(target);
  return node?.isConnected && node.ownerDocument === document ? target : undefined;
}

/** The id's node or range, even if it is detached. */
export const resolveDetachedId = (id: number): NodeOrRange | undefined => byId.get(id)?.deref();
