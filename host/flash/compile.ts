import { readFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import asc from "assemblyscript/asc";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import type { OwnFirmware } from "../mote/image.js";
import { FIRMWARE_DIRECTORY, PACKAGE_ROOT } from "./paths.js";
import { seal, shrunk } from "./seal.js";

export interface CompileOptions {
  /** The mote's linear memory; 0 for a module that the host sizes to its problem. */
  readonly memoryBytes: number;
  /** By layer (`mac`, `sync`, `setup`, `routing`, `traffic`), the file of that folder which its `selected.ts` stands for. */
  readonly layers?: Readonly<Record<string, string>>;
  /** Keeps assertions and names, so that an abort gives its file and line. Not flashable. */
  readonly debug?: boolean;
  /** Stands in for the entry file, which need not exist. */
  readonly entrySource?: string;
  /** For a user's module. `files` has, by layer, their own file for it, relative to the entry file. */
  readonly own?: Pick<OwnFirmware, "isGateway" | "settings" | "metrics"> & { files: Readonly<Record<string, string>> };
}

// Wherever the compiler looks for "motesim/firmware/...", it gets this very package's.
const OWN_FIRMWARE = `${sep}${join("node_modules", "motesim", "firmware")}${sep}`;

/** Compiles an AssemblyScript entry file to a flashable module. */
export async function compileFirmware(entryFile: string, options: CompileOptions): Promise<Uint8Array<ArrayBuffer>> {
  const { memoryBytes, layers = {}, debug = false, entrySource, own } = options;
  const baseDirectory = dirname(resolve(entryFile));
  const selectorOf = (layer: string): string => join(FIRMWARE_DIRECTORY, layer, "selected.ts");
  const reExport = (path: string): string => `export * from ${JSON.stringify(path)};`;
  const replaced = new Map([
    ...Object.entries(layers).map(([layer, file]) => [selectorOf(layer), reExport(`./${file}`)] as const),
    // To the compiler a selector is ~lib/motesim/firmware/LAYER/selected, and the user's folder is the root.
    ...Object.entries(own?.files ?? {}).map(
      ([layer, file]) => [selectorOf(layer), reExport(`../../../../${file}`)] as const,
    ),
  ]);
  if (entrySource !== undefined) replaced.set(resolve(entryFile), entrySource);
  const pathsRead = new Set<string>();
  const flags = ["--baseDir", baseDirectory, "--outFile", "image.wasm", "--noColors"];
  flags.push("--config", relative(baseDirectory, join(PACKAGE_ROOT, "asconfig.json")));
  flags.push("--target", debug ? "debug" : "release", "--use", `MEMORY_BYTES=${memoryBytes}`);
  flags.push("--use", `STEADY_TRAFFIC=${Number(layers.traffic === "steady")}`);
  // Set-up over the air takes most of a mote's budget, so there size counts for more than speed.
  const mustShrink = layers.setup === "air" && memoryBytes <= LIMITS.moteMemoryBytes && !debug;
  if (mustShrink) flags.push("--shrinkLevel", "2");
  // This only checks the static data, and must be under one page.
  if (memoryBytes > 0) flags.push("--lowMemoryLimit", String(Math.min(memoryBytes, LIMITS.moteMemoryBytes - 16)));

  let compiled: Uint8Array | undefined;
  const { error, stderr } = await asc.main([`./${basename(entryFile)}`, ...flags], {
    readFile(name, directory) {
      const asked = resolve(directory, name);
      const path = asked.includes(OWN_FIRMWARE)
        ? join(FIRMWARE_DIRECTORY, asked.split(OWN_FIRMWARE).pop() ?? "")
        : asked;
      pathsRead.add(path);
      return replaced.get(path) ?? readFile(path, "utf8").catch(() => null);
    },
    writeFile(name, contents) {
      if (name.endsWith("image.wasm")) compiled = contents as Uint8Array;
    },
  });
  const name = entrySource === undefined ? entryFile : dirname(entryFile);
  if (error !== null || compiled === undefined) {
    throw new InputError(`${name} does not compile:\n${stderr.toString().trim() || error?.message}`);
  }
  // Each would read as 0.
  if (own?.settings.length === 0 && pathsRead.has(join(FIRMWARE_DIRECTORY, "os", "own-settings.ts")))
    throw new InputError(
      `${name} imports settings, and only a main.ts with its firmware.yaml has any: a planner or a lone file must use constants`,
    );
  const isUsed = (layer: string): boolean => pathsRead.has(selectorOf(layer));
  return seal(
    mustShrink ? shrunk(compiled) : compiled,
    memoryBytes,
    own && {
      layers: Object.fromEntries(Object.entries(layers).filter(([layer]) => isUsed(layer))),
      replaced: Object.keys(own.files).filter(isUsed),
      isGateway: own.isGateway,
      settings: own.settings,
      metrics: own.metrics,
    },
  );
}
