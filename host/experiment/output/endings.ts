// An output is what the ending of its name says, or it is refused.

import { existsSync } from "node:fs";
import { extname } from "node:path";
import { InputError } from "../../kernel/errors.js";

/** By format, what messages call it and its endings, the usual one first. */
const FORMATS = {
  table: ["a table in plain text", "txt", "log", "out"],
  csv: ["CSV", "csv", "txt"],
  markdown: ["Markdown", "md", "markdown", "txt"],
  json: ["JSON", "json", "txt"],
  gains: ["a gain file", "txt", "out", "dat", "gain", "gains", "topo"],
  svg: ["SVG", "svg"],
  pcap: ["a pcap capture", "pcap", "cap"],
  serial: ["raw serial bytes", "bin", "raw", "dat", "cap", "log", "serial"],
} as const;

export type OutputFormat = keyof typeof FORMATS;

// A folder's name may end in anything, such as ".old", but with one of these the user expects a file.
const FILE_ENDINGS = "csv tsv txt md json yaml yml html svg png pdf xlsx pcap wasm bin hex uf2 zip gz tgz tar".split(
  " ",
);

/** Empty for what is no kind of file, as in "layout.3" or mktemp's "tmp.Xa81bQz0Lm". */
function endingOf(path: string): string {
  const ending = extname(path).slice(1).toLowerCase();
  return /^[a-z][a-z\d]{0,7}$/.test(ending) ? ending : "";
}

function endingsOf(format: OutputFormat): readonly string[] {
  return FORMATS[format].slice(1);
}

/** The first of those formats that the file's name allows. */
export function formatFor<Format extends OutputFormat>(path: string | undefined, formats: readonly Format[]): Format {
  const ending = endingOf(path ?? "");
  const format = formats.find((one) => ending === "" || endingsOf(one).includes(ending));
  if (format !== undefined) return format;
  const choices = formats.map((one) => `${FORMATS[one][0]} (.${endingsOf(one)[0]})`);
  throw new InputError(`${path} ends in .${ending}, and this output is ${choices.join(" or ")}: name such a file`);
}

export function checkEnding(path: string | undefined, format: OutputFormat): void {
  formatFor(path, [format]);
}

export function checkFolderName(path: string): void {
  if (FILE_ENDINGS.includes(endingOf(path)) && !existsSync(path))
    throw new InputError(`${path} is named like a file, and this output is a folder of files: leave the ending out`);
}
