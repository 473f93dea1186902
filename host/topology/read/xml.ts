// XML as a tree of plain elements. Entities are never expanded.

import type { Source } from "./source.js";

export interface Element {
  /** In lower case, without a namespace. */
  readonly name: string;
  readonly line: number;
  readonly attributes: Readonly<Record<string, string>>;
  /** Its own text, trimmed, without that of its children. */
  text: string;
  children: readonly Element[];
}

const NO_CHILDREN: readonly Element[] = [];
const NO_ATTRIBUTES = {};

export function looksLikeXml({ text }: Source): boolean {
  return /^\s*<(?:\?xml|!|simconf|(?:\w+:)?kml)/i.test(text.slice(0, 4096));
}

export async function readXml(source: Source): Promise<Element> {
  const parser = (await import("sax")).default.parser(true, { position: true });
  const fail = (message: string): never => {
    throw source.error(parser.line + 1, message);
  };
  const open: { element: Element; children: Element[] }[] = [];
  let [root, count]: [Element | undefined, number] = [undefined, 0];
  parser.onerror = (error): void => fail(`this is not valid XML: ${error.message.split("\n")[0]}`);
  parser.ondoctype = (doctype): void => {
    if (/<!ENTITY/i.test(doctype)) fail("it declares XML entities, which are never expanded: remove them");
  };
  parser.onopentag = ({ name, attributes }): void => {
    source.checkElement(parser.line + 1, open.length + 1, ++count);
    if (root !== undefined && open.length === 0) fail("this is not valid XML: a second document follows the first");
    const pairs = Object.entries(attributes).map(([key, value]) => [key.toLowerCase(), String(value)]);
    const element = {
      name: name.slice(name.indexOf(":") + 1).toLowerCase(),
      line: parser.line + 1,
      attributes: pairs.length === 0 ? NO_ATTRIBUTES : Object.fromEntries(pairs),
      text: "",
      children: NO_CHILDREN,
    };
    root ??= element;
    open.at(-1)?.children.push(element);
    open.push({ element, children: [] });
  };
  parser.ontext = (content): void => {
    const element = open.at(-1)?.element;
    if (element !== undefined && content.trim() !== "") element.text += content;
  };
  parser.oncdata = parser.ontext;
  parser.onclosetag = (): void => {
    const closed = open.pop();
    if (closed === undefined) return;
    closed.element.text = closed.element.text.trim();
    if (closed.children.length > 0) closed.element.children = closed.children;
  };
  parser.write(source.text.replace(/\r\n?/g, "\n")).close();
  return root ?? fail("this is not valid XML: it has no elements");
}

export function childrenOf(element: Element | undefined, name: string): Element[] {
  return element?.children.filter((child) => child.name === name) ?? [];
}

/** At any depth, in the order of the file. */
export function descendantsOf(element: Element, name: string, found: Element[] = []): Element[] {
  for (const child of element.children) {
    if (child.name === name) found.push(child);
    else descendantsOf(child, name, found);
  }
  return found;
}
