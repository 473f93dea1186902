import { InputError } from "./errors.js";

/** Drops a byte-order mark. */
export function decodeText(bytes: Uint8Array, fileName: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${fileName} is not UTF-8 text: save it as UTF-8 text or CSV`);
  }
}

/** The message names the file, and the line if there is one. */
export function errorIn(fileName: string, line: number | undefined, message: string): InputError {
  return new InputError(`${fileName}${line === undefined ? "" : `:${line}`}: ${message}`);
}

export function parseJson(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? undefined : text.slice(0, Number(position)).split(/\r\n?|\n/).length;
    throw errorIn(fileName, line, `this is not valid JSON: ${printable(message.replace(/\s+/g, " "))}`);
  }
}

/** XML allows no control characters, even escaped. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

/** `Throughput PPS` and `throughput_pps` are one column. */
export function columnKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");
}
