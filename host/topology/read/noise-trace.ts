// A noise trace: one dBm value per line, one per millisecond.

import { quote } from "../../kernel/errors.js";
import { markProvedBy, readNumber } from "../../kernel/numbers.js";
import { decodeText, errorIn } from "../../kernel/text.js";
import { forEachLine } from "./lines.js";

export function readNoiseTrace(bytes: Uint8Array, fileName: string): number[] {
  const samplesDbm: number[] = [];
  const valueByLine = new Map<string, number>();
  forEachLine(decodeText(bytes, fileName), (content, line) => {
    const known = valueByLine.get(content);
    if (known !== undefined) return samplesDbm.push(known) > 0;
    const cell = content
      .slice(0, 200)
      .replace(/(?:#|%|\/\/).*/, "")
      .replace(/^[\s,;|"]+|(?:dbm)?[\s,;|"]*$/gi, "")
      .trim();
    // No level is in the thousands, so a comma can only be a decimal mark.
    const dbm = readNumber(cell, markProvedBy(cell) ?? (cell.includes(",") ? "," : "."));
    const isTitle = samplesDbm.length === 0 && !/^[-+−\d]/.test(cell);
    if (cell === "" || isTitle) return true;
    if (!(dbm >= -127 && dbm <= 0))
      throw errorIn(fileName, line, `${quote(content.trim())} is not one noise level from -127 to 0 dBm`);
    if (valueByLine.size < 10_000) valueByLine.set(content, dbm);
    return samplesDbm.push(dbm) > 0;
  });
  return samplesDbm;
}
