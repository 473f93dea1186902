// Finds every guard, disk write and sync of a source file, and puts a switch on each.

import { parseAst } from "rolldown/parseAst";

const TAGS = ["type", "kind", "call"];

const isLogical = (node) => node.type === "LogicalExpression" && node.operator !== "??";
const nameOf = (node) => node?.property?.name ?? node?.name;
const isOnDisk = (node, method) =>
  node.type === "CallExpression" && nameOf(node.callee) === method && nameOf(node.callee.object) === "disk";

/** A test of which message or call this is. It is a case of a switch, and guards nothing. */
function isDispatch({ type, left, right }) {
  return type === "BinaryExpression" && TAGS.includes(nameOf(left)) && typeof right.value === "string";
}

function leaves({ type, body }) {
  return type === "BlockStatement" ? leaves(body.at(-1)) : /^(Return|Continue|Break|Throw)Statement$/.test(type);
}

/** The parts of that node that can be taken out, each with what then stands in for it. */
function sitesAt(node) {
  if (isLogical(node))
    return [node.left, node.right]
      .filter((clause) => !isLogical(clause))
      .map((clause) => ({ node: clause, kind: "guard", value: node.operator === "&&" }));
  if (node.type === "IfStatement" && !isLogical(node.test))
    return [{ node: node.test, kind: "guard", value: !leaves(node.consequent) }];
  if (isOnDisk(node, "write")) return [{ node, kind: "write" }];
  if (isOnDisk(node, "sync")) return [{ node, kind: "sync" }];
  if (node.type === "CallExpression" && node.callee.name === "synced") return [{ node, kind: "synced" }];
  return [];
}

function* sitesIn(node, owner) {
  const isNamed = node.type === "MethodDefinition" || node.type === "FunctionDeclaration";
  const within = isNamed ? (node.key ?? node.id).name : owner;
  for (const site of sitesAt(node)) if (!isDispatch(site.node)) yield { ...site, owner: within };
  for (const child of Object.values(node).flat()) if (typeof child?.type === "string") yield* sitesIn(child, within);
}

/** What goes before and after a site's text. `mutation` is the global of mutate.js. */
function wrapping({ node, kind, value }, id) {
  if (kind === "guard")
    return [
      [node.start, `mutation.guard(${id}, ${value}, `],
      [node.end, ")"],
    ];
  if (kind === "write")
    return [
      [node.start, `(mutation.isOn(${id}) ? undefined : `],
      [node.end, ")"],
    ];
  const [{ start, end }] = kind === "sync" ? [node.callee.object] : node.arguments;
  return [
    [start, `mutation.${kind}(${id}, `],
    [end, ")"],
  ];
}

/** Its mutants are numbered from `firstId`. Each one's name stays the same while other lines change. */
export function instrument(source, firstId) {
  const sites = [...sitesIn(parseAst(source, { lang: "ts", preserveParens: false }), "")];
  const seen = new Map();
  const names = sites.map(({ node, kind, value, owner }) => {
    const text = source.slice(node.start, kind === "guard" ? node.end : (node.arguments[0]?.end ?? node.end));
    const what = { guard: `${text} is ${value}`, write: `no ${text})` }[kind] ?? "no wait for the sync";
    const name = `${owner}: ${what.replace(/\s+/g, " ")}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return seen.get(name) > 1 ? `${name} (${seen.get(name)})` : name;
  });
  // At one place, what closes comes before what opens, and the outer site opens first and closes last.
  const inserts = sites
    .flatMap((site, place) =>
      wrapping(site, firstId + place).map(([at, text], closes) => ({ at, text, rank: closes ? -1 - place : place })),
    )
    .sort((a, b) => b.at - a.at || b.rank - a.rank);
  const code = inserts.reduce((text, insert) => text.slice(0, insert.at) + insert.text + text.slice(insert.at), source);
  return { code, names };
}
