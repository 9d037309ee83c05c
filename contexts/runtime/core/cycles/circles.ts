/** Of all that can be reached from `starts`, the nodes that lie on a circle or between two. Takes linear time. */
export function nodesOnCircles<Node>(starts: Iterable<Node>, next: (node: Node) => Node[]): Set<Node> {
  const nodes = new Set(starts);
  const forwards = new Map<Node, Node[]>();
  const backwards = new Map<Node, Node[]>();
  for (const node of nodes) {
    const targets = next(node);
    forwards.set(node, targets);
    for (const target of targets) {
      nodes.add(target);
      if (!backwards.get(target)?.push(node)) backwards.set(target, [node]);
    }
  }
  dropDeadEnds(nodes, forwards, backwards);
  dropDeadEnds(nodes, backwards, forwards);
  return nodes;
}

function dropDeadEnds<Node>(nodes: Set<Node>, exits: Map<Node, Node[]>, entries: Map<Node, Node[]>): void {
  const left = new Map<Node, number>();
  for (const node of nodes) left.set(node, exits.get(node)?.filter((to) => nodes.has(to)).length ?? 0);
  const ends = [...nodes].filter((node) => left.get(node) === 0);
  for (const end of ends) {
    nodes.delete(end);
    for (const node of entries.get(end) ?? []) {
      const count = (left.get(node) ?? 0) - 1;
      left.set(node, count);
      if (count === 0) ends.push(node);
    }
  }
}
