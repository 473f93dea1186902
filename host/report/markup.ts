// Markup is built here alone, so that users' text can only ever be text.

import { printable } from "../kernel/text.js";

export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | undefined | false | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (typeof content === "number") return String(Math.round(content * 100) / 100);
  return typeof content === "string" ? printable(content).replace(/[&<>"']/g, (character) => ENTITIES[character]) : "";
}

/** A template in which every string is escaped, and every number rounded to two places. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.reduce((source, part, index) => source + sourceOf(contents[index - 1]) + part));
}

export function svgDocument(width: number, height: number, title: string, content: Content): Markup {
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" role="img" aria-label="${title}" font-family="system-ui, sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>${content}</svg>\n`;
}
