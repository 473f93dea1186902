import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const requireHere = createRequire(import.meta.url);

export const PACKAGE_ROOT: string = dirname(requireHere.resolve("motesim/package.json"));
export const FIRMWARE_DIRECTORY: string = join(PACKAGE_ROOT, "firmware");
/** What `npm run build` makes ahead of time. */
export const PREBUILT_DIRECTORY: string = join(PACKAGE_ROOT, "dist", "images");
export const VERSION: string = requireHere("motesim/package.json").version;
