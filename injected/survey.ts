// What only the protocol can see, handed in by Rust: listeners, frames and closed shadow roots.
import { openRoot, shadowOf } from "./dom.js";
import { noteChooser } from "./files.js";

const MAX_SUSPECTS = 500;

export const listening = new WeakSet<Node>();
export const frameIds = new WeakMap<Node, string>();
export const frameOwners = new Map<string, WeakRef<Node>>();
const suspects = new Set<Element>();

/** Says whether there was room for another. */
export function suspect(element: Element): boolean {
  return suspects.size < MAX_SUSPECTS && Boolean(suspects.add(element));
}

/** The elements that walks have suspected of holding a closed shadow root since the last call. */
export function takeSuspects(): Element[] {
  const taken = [...suspects];
  suspects.clear();
  return taken;
}

/** Each role says why its node was sent: `listener`, `chooser`, `root`, or the id of the frame that it holds. */
export function adopt(roles: string[], ...nodes: Node[]): void {
  nodes.forEach((node, index) => {
    const role = roles[index] ?? "root";
    if (role === "listener") listening.add(node);
    else if (role === "chooser") noteChooser(node);
    else if (role !== "root") {
      frameIds.set(node, role);
      frameOwners.set(role, new WeakRef(node));
    }
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      if (!shadowOf(root.host)) openRoot(root);
    }
  });
}
