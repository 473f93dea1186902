// The images and configurations of a run, laid out for boards.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { mkdir, readdir, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, normalize } from "node:path";
import { configsHeader, MODULE_FILE, moduleSourcesOf } from "../flash/c-sources.js";
import { FIRMWARE_DIRECTORY } from "../flash/paths.js";
import { breachesOf } from "../flash/rules.js";
import { intelHexOf, slotImage, uf2Of } from "../flash/slot.js";
import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import type { Image } from "../mote/image.js";
import { csvTable } from "../report/csv.js";
import { shortHash } from "../scenario/node-rows.js";
import type { World } from "../scenario/world.js";
import { fileError } from "./files.js";
import { checkFolderName } from "./output/endings.js";
import { isPackFile } from "./output/forms.js";
import { checkReplaceable, type Proof, removeIfOurs } from "./output/guard.js";
import { checkNamedFile, writeNamedFile } from "./output/named-file.js";
import { hasReceipt } from "./output/receipts.js";
import { NODES_FILE, slotFileOf } from "./pack-folder.js";
import type { WarningHandler } from "./run.js";

export interface PackOptions {
  readonly out: string;
  /** Of the board's first slot, for the .hex and .uf2 files. */
  readonly address: number;
  /** The UF2 family of the board's chip. */
  readonly family?: number;
  readonly force?: boolean;
}

const UF2_ALIGNMENT = 256;

function check({ network }: World, { address, family = 0 }: PackOptions): void {
  if (network.nodeCount > LIMITS.packNodes)
    throw new InputError(`a pack holds at most ${withCommas(LIMITS.packNodes)} nodes`);
  if (!(address >= 0 && address < 2 ** 32 - 2 ** 24 && address % UF2_ALIGNMENT === 0))
    throw new InputError(`--address must be a 32-bit multiple of ${UF2_ALIGNMENT}, such as 0x30000`);
  if (family !== family >>> 0) throw new InputError("--family must be a 32-bit number, such as 0xada52840");
}

/** The image that most motes run is `mote`, and one that only sinks run is `gateway`. */
function nameImages({ images, network }: World): Map<Image, string> {
  const runners = new Map(images.map((image): [Image, number[]] => [image, []]));
  for (const [address, image] of images.entries()) runners.get(image)?.push(address);
  const isForSinks = (image: Image): boolean =>
    runners.get(image)?.every((node) => network.roles[node].isSink) ?? false;
  const names = new Map<Image, string>();
  for (const [image] of [...runners].sort(([, a], [, b]) => b.length - a.length)) {
    const kind = isForSinks(image) ? "gateway" : "mote";
    const earlier = [...names.values()].filter((name) => name.startsWith(kind)).length;
    names.set(image, earlier === 0 ? kind : `${kind}-${earlier + 1}`);
  }
  return names;
}

async function checkFolder(out: string, force: boolean): Promise<void> {
  checkFolderName(out);
  await mkdir(out, { recursive: true });
  const found = await readdir(out);
  if (found.length === 0) return;
  if (!["library.json", "images", "slots"].every((name) => found.includes(name)))
    throw new InputError(`${out} holds other files: pack into an empty folder`);
  if (!force) throw new InputError(`${out} holds a pack already: add --force to replace it`);
}

/** A slot that was left from a larger network must not be flashed with the new ones. */
async function clearOldFiles(out: string): Promise<void> {
  const pathsIn = async (folder: string): Promise<string[]> =>
    (await readdir(folder).catch((): string[] => [])).map((name) => join(folder, name));
  for (const folder of [join(out, "slots"), ...(await pathsIn(join(out, "images")))]) {
    const paths = await pathsIn(folder);
    for (const path of paths) removeIfOurs(path, isPackFile);
    // It stays if the user keeps something in it.
    if (paths.length > 0) await rmdir(folder).catch(() => {});
  }
}

/** The glue and the board, by their paths in a pack. */
function portFiles(): [name: string, content: Buffer, isOurs: Proof][] {
  const ports = join(FIRMWARE_DIRECTORY, "ports");
  return readdirSync(ports, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(ports, name)).isFile())
    .map((name) => {
      const content = readFileSync(join(ports, name));
      return [name, content, (path): boolean => hasReceipt(path) || content.equals(readFileSync(path))];
    });
}

/** By their paths in a pack. Slots are many, so each is made only as it is written. */
async function networkFiles(
  { images, network, power }: World,
  names: ReadonlyMap<Image, string>,
  { address: flashAddress, family }: PackOptions,
): Promise<Map<string, () => Uint8Array | string>> {
  const files = new Map<string, () => Uint8Array | string>();
  for (const [image, name] of names)
    for (const [file, content] of Object.entries(await moduleSourcesOf(image)))
      files.set(join("images", name, file), () => content);
  const configs = images.map((_, address) => power.configOf(address, false));
  files.set(join("src", "motesim_configs.h"), () => configsHeader(configs));
  for (const [address, image] of images.entries()) {
    const slot = (): Buffer => slotImage(image, configs[address]);
    files.set(slotFileOf(address, "bin"), slot);
    files.set(slotFileOf(address, "hex"), () => intelHexOf(slot(), flashAddress));
    files.set(slotFileOf(address, "uf2"), () => uf2Of(slot(), flashAddress, family));
  }
  const nodes = images.map((image, address) => ({
    node: network.labels[address],
    address,
    role: network.roles[address].isSink ? "sink" : "mote",
    module: `images/${names.get(image)}/${MODULE_FILE}`,
    slot: slotFileOf(address, "bin"),
    firmware_hash: shortHash(image.hash),
  }));
  return files.set(NODES_FILE, () => csvTable(nodes));
}

async function writeFiles(world: World, names: ReadonlyMap<Image, string>, options: PackOptions): Promise<void> {
  const out = normalize(options.out);
  await checkFolder(out, options.force ?? false);
  const [ports, files] = [portFiles(), await networkFiles(world, names, options)];
  for (const [name, , isOurs] of ports) checkNamedFile(join(out, name), true, isOurs);
  for (const name of files.keys()) checkReplaceable(join(out, name), isPackFile);

  await clearOldFiles(out);
  for (const [name, content, isOurs] of ports) writeNamedFile(join(out, name), [content], true, isOurs);
  for (const [name, contentOf] of files) {
    await mkdir(dirname(join(out, name)), { recursive: true });
    await writeFile(join(out, name), contentOf());
  }
}

/** Returns the name of each image's folder. */
export async function pack(world: World, options: PackOptions, onWarning: WarningHandler): Promise<Map<Image, string>> {
  check(world, options);
  const names = nameImages(world);
  for (const [image, name] of names) {
    for (const { isFatal, message } of breachesOf(image.bytes)) {
      if (isFatal) throw new InputError(`the ${name} image is not flashable: ${message}`);
      onWarning(`the ${name} image: ${message}`);
    }
  }
  const { app, setup } = world.scenario;
  if (app === "collect" && setup === "preloaded")
    onWarning("with setup preloaded, boards must start together and have the links of this network; air needs neither");
  await writeFiles(world, names, options).catch((error) => Promise.reject(fileError(error, "write to", options.out)));
  return names;
}
