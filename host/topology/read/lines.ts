// Cuts a text into lines, and joins those that a quoted cell spans.

import { LIMITS } from "../../kernel/limits.js";

// A line of JSON, as at the top of a K7 file, is no row either. A spreadsheet's #N/A or #REF! is one.
export const COMMENT = /^"*(?:#(?!N\/A|[A-Z/0]+[!?])|%|\/\/|\{)/;
const OPEN_CELL = /(?:^|[,;|\t]) *"(?:[^"]|"")*$/;
const CELL_END = /(?:[^"]|"")*"(?= *(?:[,;|\t\r\n]|$))/y;

/** Visits each line that has anything on it, until `visit` returns false. */
export function forEachLine(text: string, visit: (content: string, line: number) => boolean | undefined): void {
  const lineBreak = /\r\n?|\n/g;
  for (let start = 0, line = 1; start < text.length; line++) {
    const code = text.charCodeAt(start);
    if (code === 10 || code === 13) {
      start += code === 13 && text.charCodeAt(start + 1) === 10 ? 2 : 1;
      continue;
    }
    lineBreak.lastIndex = start;
    const found = lineBreak.exec(text);
    if (visit(text.slice(start, found?.index), line) === false) return;
    start = found === null ? text.length : lineBreak.lastIndex;
  }
}

function isInsideCell(content: string): boolean {
  let quoteCount = 0;
  for (let at = content.indexOf('"'); at >= 0; at = content.indexOf('"', at + 1)) quoteCount++;
  return (
    quoteCount % 2 === 1 &&
    content.length <= LIMITS.lineCharacters &&
    OPEN_CELL.test(content) &&
    !COMMENT.test(content.trimStart())
  );
}

/** As `forEachLine`, but a line break within a quoted cell becomes a space. */
export function forEachRecord(text: string, visit: (content: string, line: number) => boolean | undefined): void {
  let open: { content: string; line: number } | undefined;
  let goesOn: boolean | undefined = true;
  forEachLine(text, (part, line) => {
    CELL_END.lastIndex = 0;
    const fits = open !== undefined && open.content.length + part.length < LIMITS.lineCharacters;
    const closes = fits && CELL_END.test(part);
    if (open !== undefined && fits && !closes && !part.replaceAll('""', "").includes('"')) {
      open.content += ` ${part}`;
      return true;
    }
    // A quotation mark that is never closed is left for the row's own reader to name.
    if (open !== undefined && !closes) goesOn = visit(open.content, open.line);
    if (goesOn === false) return false;
    const [content, firstLine] = open !== undefined && closes ? [`${open.content} ${part}`, open.line] : [part, line];
    open = isInsideCell(content) ? { content, line: firstLine } : undefined;
    if (open === undefined) goesOn = visit(content, firstLine);
    return goesOn;
  });
  if (open !== undefined && goesOn) visit(open.content, open.line);
}
