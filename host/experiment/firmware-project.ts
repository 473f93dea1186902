// A user's firmware: a folder with main.ts and firmware.yaml, or a lone entry file.

import { existsSync } from "node:fs";
import { cp, mkdir, readdir, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, normalize, relative, resolve, sep } from "node:path";
import type { CompileOptions } from "../flash/compile.js";
import { imageFromBytes, plannerFromBytes } from "../flash/images.js";
import { FIRMWARE_DIRECTORY } from "../flash/paths.js";
import type { Bytes } from "../flash/store.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { APPS } from "../scenario/apps/index.js";
import { resolveScenario } from "../scenario/scenario.js";
import { findName, type Settings } from "../scenario/settings.js";
import { fileError } from "./files.js";
import { GENERATED_SETTINGS_MARK, isGeneratedSettings } from "./output/forms.js";
import { checkReplaceable, removeIfOurs } from "./output/guard.js";
import { EMPTY_PROJECT, PROJECT_FILE, type Project, readProjectFile } from "./project-file.js";

export interface BuildOptions {
  /** Scenario keys that choose our layers and the memory. */
  readonly settings: Settings;
  readonly memoryBytes?: number;
  readonly debug?: boolean;
  /** For the sink of a network that sets itself up over the air. */
  readonly gateway?: boolean;
  /** Only the scheduler, for the host to call. */
  readonly planner?: boolean;
}

const USUAL_GATEWAY_BYTES = 2 ** 20;
const SETTINGS_FILE = "settings.generated.ts";

async function writeSettingsFile(folder: string, { settings }: Project): Promise<void> {
  const path = join(folder, SETTINGS_FILE);
  // An old one would still compile, and read words that are no longer in the configuration.
  if (settings.length === 0) return removeIfOurs(path, isGeneratedSettings);
  checkReplaceable(path, isGeneratedSettings);
  const lines = [
    `${GENERATED_SETTINGS_MARK}${PROJECT_FILE}.\n`,
    // No name of the user's begins with _.
    'import { ownSetting as _ownSetting } from "motesim/firmware/os/own-settings";\n',
    ...settings.map(([name], index) => `export const ${name} = _ownSetting(${index});`),
  ];
  await writeFile(path, `${lines.join("\n")}\n`);
}

export async function createProject(folder: string): Promise<void> {
  try {
    // Spelt as `join` spells its files, which differs where ".." follows a link.
    const place = normalize(folder);
    await mkdir(place, { recursive: true });
    const found = await readdir(place);
    const template = join(FIRMWARE_DIRECTORY, "template");
    const taken = [...(await readdir(template)), SETTINGS_FILE].find((name) => found.includes(name));
    if (taken !== undefined) throw new InputError(`${join(folder, taken)} exists already: choose another folder`);
    await cp(template, place, { recursive: true, force: false });
    await writeSettingsFile(folder, await readProjectFile(join(folder, PROJECT_FILE)));
  } catch (error) {
    throw fileError(error, "write to", folder);
  }
}

/** The compiler's own message would point into a file that the user did not write. */
async function checkNoKeywords({ settings, metrics }: Project, projectFile: string): Promise<void> {
  const { isIllegalVariableIdentifier, tokenFromKeyword, tokenIsAlsoIdentifier } = await import("assemblyscript");
  const plainWord = tokenFromKeyword("motesim");
  const keyword = [...settings.map(([name]) => name), ...metrics].find((name) => {
    const token = tokenFromKeyword(name);
    return isIllegalVariableIdentifier(name) || (token !== plainWord && !tokenIsAlsoIdentifier(token));
  });
  if (keyword !== undefined)
    throw new InputError(
      `${projectFile}: ${keyword} is a keyword of AssemblyScript, so no variable can have that name`,
    );
}

/** As an import in the project's folder names it. */
function importPathOf(folder: string, file: string): string {
  return relative(folder, resolve(folder, file)).replaceAll(sep, "/").replace(/\.ts$/, "");
}

function moteOptionsOf({ settings, memoryBytes, gateway = false, debug }: BuildOptions): CompileOptions {
  const given = new Map(settings);
  // A mote follows its list, whoever made that.
  if (String(given.get("scheduler")?.value).toLowerCase() === "own") given.delete("scheduler");
  if (gateway && !given.has("setup")) given.set("setup", { value: "air" });
  const scenario = resolveScenario(given);
  if (gateway && scenario.setup !== "air") throw new InputError("only setup air has a gateway: leave --gateway out");
  const usual = APPS.collect.image(scenario);
  const bytes = memoryBytes ?? (gateway ? USUAL_GATEWAY_BYTES : usual.memoryBytes);
  const most = gateway ? LIMITS.gatewayMemoryBytes : LIMITS.moteMemoryBytes;
  if (!(bytes > 0 && bytes % 16 === 0 && bytes <= most))
    throw new InputError(`--memory must be a multiple of 16, up to ${most}`);
  return { layers: usual.layers, memoryBytes: bytes, debug };
}

function gatewaySource(entry: string): string {
  return `import * as sessions from "motesim/firmware/setup/gateway/sessions";
    import * as mote from ${JSON.stringify(`./${entry}`)};
    export * from ${JSON.stringify(`./${entry}`)};
    export function onBoot(): void { sessions.start(); mote.onBoot(); }`;
}

export async function buildProject(source: string, options: BuildOptions): Promise<Bytes> {
  const { gateway = false, planner = false } = options;
  const found = await stat(source).catch((error) => Promise.reject(fileError(error, "read", source)));
  const folder = found.isDirectory() ? source : dirname(source);
  const entryFile = found.isDirectory() ? join(folder, "main.ts") : source;
  const projectFile = join(folder, PROJECT_FILE);
  const isProject = basename(entryFile) === "main.ts" && existsSync(projectFile);
  const project = isProject ? await readProjectFile(projectFile) : EMPTY_PROJECT;
  const files = Object.fromEntries(
    Object.entries(project.layers).map(([layer, file]) => [layer, importPathOf(folder, file)]),
  );
  const wrapperFile = join(folder, "motesim-entry.ts");
  const { compileFirmware } = await import("../flash/compile.js");

  if (planner) {
    const schedule = found.isDirectory() ? files.schedule : importPathOf(folder, basename(source));
    if (schedule === undefined)
      throw new InputError(`name the scheduler's file, or give it as layers.schedule in ${projectFile}`);
    const bytes = await compileFirmware(wrapperFile, {
      memoryBytes: 0,
      entrySource: 'export * from "motesim/firmware/apps/planner";',
      own: { isGateway: false, settings: [], metrics: [], files: { schedule } },
    });
    await plannerFromBytes(bytes, source);
    return bytes;
  }

  if (!existsSync(entryFile)) throw new InputError(`${source} has no main.ts: "motesim firmware new" makes one`);
  await checkNoKeywords(project, projectFile);
  if (isProject)
    await writeSettingsFile(folder, project).catch((error) => Promise.reject(fileError(error, "write to", folder)));
  const bytes = await compileFirmware(gateway ? wrapperFile : entryFile, {
    ...moteOptionsOf(options),
    entrySource: gateway ? gatewaySource(importPathOf(folder, basename(entryFile))) : undefined,
    own: {
      isGateway: gateway,
      settings: project.settings.map(([name, usual]) => [name.toLowerCase(), usual]),
      metrics: project.metrics,
      files,
    },
  });
  const exported = WebAssembly.Module.exports((await imageFromBytes(bytes, entryFile)).flashable).map(
    ({ name }) => name,
  );
  const missing = project.metrics.find((metric) => !exported.includes(metric));
  if (missing !== undefined) {
    const other = findName(missing, exported);
    const mend = other === undefined ? `add "export let ${missing}: i32 = 0;"` : `did you mean ${other}?`;
    throw new InputError(`${projectFile} lists the metric ${missing}, and ${entryFile} does not export it: ${mend}`);
  }
  return bytes;
}
