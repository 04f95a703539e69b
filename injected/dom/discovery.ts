// Node discovery: what only the protocol can see (listeners, frames, closed shadow roots), passed in by Rust.
import { enclosingRoots, registerClosedRoot, shadowOf } from "./tree.js";

const MAX_CANDIDATES = 500;

export const hasListener = new WeakSet<Node>();
export const frameIds = new WeakMap<Node, string>();
export const frameOwners = new Map<string, WeakRef<Node>>();
/** The input that last opened a file chooser. A script may have created and clicked it outside any tree. */
export const fileChooser: { input?: Node } = {};
const candidates = new Set<Element>();

/** Queues an element to be checked for a closed shadow root. Returns false if the queue is full. */
export function addCandidate(element: Element): boolean {
  return candidates.size < MAX_CANDIDATES && Boolean(candidates.add(element));
}

/** The candidates that walks have queued since the last call. */
export function takeCandidates(): Element[] {
  const taken = [...candidates];
  candidates.clear();
  return taken;
}

/** Each role says why its node was sent: `listener`, `chooser`, `root`, or the id of the frame that it holds. */
export function registerNodes(roles: string[], ...nodes: Node[]): void {
  nodes.forEach((node, index) => {
    const role = roles[index] ?? "root";
    if (role === "listener") hasListener.add(node);
    else if (role === "chooser") fileChooser.input = node;
    else if (role !== "root") {
      frameIds.set(node, role);
      frameOwners.set(role, new WeakRef(node));
    }
    for (const root of enclosingRoots(node)) if (!shadowOf(root.host)) registerClosedRoot(root);
  });
}
