// A schema's fields as a tree that can be filtered and put in another order.

/**
 * Gives the outermost nodes.
 * @param {Field[]} fields In the order of `compound describe`: each after the one that holds it.
 */
export function tree(fields) {
  /** @type {FieldNode[]} */
  const outermost = [];
  /** @type {FieldNode[]} */
  const open = [];
  for (const field of fields) {
    while (open.length > 0 && !isWithin(field.path, open[open.length - 1].path)) open.pop();
    const parent = open.at(-1);
    const name = parent ? field.path.slice(parent.path.length).replace(/^(\[]|{})*\.?/, "") : field.path;
    const node = { ...field, name: name || field.path, depth: open.length, children: [] };
    (parent?.children ?? outermost).push(node);
    open.push(node);
  }
  return outermost;
}

/** @type {(path: string, outer: string) => boolean} */
export const isWithin = (path, outer) => path.startsWith(outer) && /^[.[{<]/.test(path.slice(outer.length));

/** @type {(path: string, outer: string) => boolean} */
export const isAtOrWithin = (path, outer) => path === outer || isWithin(path, outer);

/**
 * The nodes in reading order. `rank` gives a node a number, or Infinity to leave it out. Siblings
 * go by the lowest rank within them, and otherwise keep their order.
 * @type {(outermost: FieldNode[], rank: (node: FieldNode) => number) => FieldNode[]}
 */
export function arranged(outermost, rank) {
  /** @type {(siblings: FieldNode[]) => {rank: number, nodes: FieldNode[]}[]} */
  function arrange(siblings) {
    const parts = siblings.map((node) => {
      const within = arrange(node.children);
      return {
        rank: Math.min(rank(node), within[0]?.rank ?? Infinity),
        nodes: [node, ...within.flatMap((part) => part.nodes)],
      };
    });
    return parts.filter((part) => part.rank < Infinity).sort((one, other) => one.rank - other.rank);
  }
  return arrange(outermost).flatMap((part) => part.nodes);
}
