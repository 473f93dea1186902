// KMZ, as Google Earth saves by default: a zip archive with a KML file in it.

import { type UnzipFileInfo, unzipSync } from "fflate";
import { InputError } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { errorIn } from "../../kernel/text.js";

/** The first KML file is the main one. */
export function kmlInside(archive: Uint8Array, fileName: string): Uint8Array {
  let isFound = false;
  const filter = ({ name, originalSize }: UnzipFileInfo): boolean => {
    if (isFound || !/\.kml$/i.test(name)) return false;
    if (originalSize > LIMITS.fileBytes)
      throw new InputError(
        `${fileName} is larger than ${LIMITS.fileBytes / 2 ** 20} MiB once unzipped, which is the limit`,
      );
    isFound = true;
    return true;
  };
  let files: Uint8Array[];
  try {
    files = Object.values(unzipSync(archive, { filter }));
  } catch (error) {
    throw error instanceof InputError
      ? error
      : errorIn(fileName, undefined, `it is a damaged zip file (${(error as Error).message})`);
  }
  if (files.length > 0) return files[0];
  throw errorIn(
    fileName,
    undefined,
    "it is a workbook or a zip archive with no KML in it: save the table as CSV, or unzip it",
  );
}
