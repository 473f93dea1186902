import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { ROOT, readCsv, scratchPath } from "./support/files.js";

const PROGRAM = `import { type Row, run, sweep } from "motesim";
const row: Row = await run({ nodes: 5, area: 20, scheduler: "bst" });
const rows = await sweep({ nodes: [5, 6], area: 20, scheduler: "bst" });
// @ts-expect-error: no such scheduler
const wrong = () => run({ scheduler: "best" });
console.log(row.generated, rows[0].trace_hash === row.trace_hash);
`;
const SWEEP = ["sweep", "--nodes", "5,8", "--area", "30", "--seeds", "2", "--out", "out"];
const QUIETLY = ["--prefer-offline", "--no-audit", "--no-fund"];

function newFolder() {
  const folder = scratchPath("folder");
  mkdirSync(folder);
  return folder;
}

// Without what `npm test` adds, as in a user's own shell.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?:package|lifecycle|config_local_prefix)|^GIT_/.test(name)),
);
const shell = (cwd, program, ...words) => execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** The work tree as a repository of its own, with nothing built or installed. */
function freshRepository() {
  const folder = newFolder();
  for (const file of shell(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").trim().split("\n")) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  }
  shell(folder, "git", "init", "--quiet");
  shell(folder, "git", "add", ".");
  shell(
    folder,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "commit",
    "--quiet",
    "-m",
    "Test",
  );
  return folder;
}

function tarball() {
  const folder = newFolder();
  // Packing the checkout itself would rebuild it under the other tests.
  const source = freshRepository();
  cpSync(join(ROOT, "dist"), join(source, "dist"), { recursive: true });
  shell(source, "npm", "pkg", "delete", "scripts.prepare");
  return join(folder, shell(source, "npm", "pack", "--pack-destination", folder).trim());
}

describe("installed outside the checkout", { timeout: 400_000 }, () => {
  test.each([
    ["a tarball", tarball],
    ["a git URL", () => `git+${pathToFileURL(freshRepository())}`],
  ])("from %s, the command sweeps and the library imports with its types", (_name, source) => {
    const project = newFolder();
    writeFileSync(join(project, "package.json"), '{ "type": "module" }');
    writeFileSync(join(project, "main.ts"), PROGRAM);
    shell(project, "npm", "install", ...QUIETLY, source());
    shell(project, "npx", "--no", "motesim", ...SWEEP);
    expect(readCsv(join(project, "out", "runs.csv"))).toHaveLength(4);
    shell(
      project,
      join(ROOT, "node_modules", ".bin", "tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "main.ts",
    );
    expect(shell(project, process.execPath, "main.js")).toBe("400 true\n");
  });

  test("globally, the command sweeps with an image that it must compile, and takes a new firmware to a pack", () => {
    const [prefix, home] = [newFolder(), newFolder()];
    shell(home, "npm", "install", "--global", "--prefix", prefix, ...QUIETLY, tarball());
    shell(home, "env", `XDG_CACHE_HOME=${home}`, join(prefix, "bin", "motesim"), ...SWEEP, "--buffer", "400");
    expect(readCsv(join(home, "out", "runs.csv"))).toHaveLength(4);

    const motesim = (line) => shell(home, join(prefix, "bin", "motesim"), ...line.split(" "));
    motesim("firmware new mine");
    motesim("firmware build mine --out mine.wasm");
    expect(JSON.parse(motesim("run --firmware mine.wasm --json")).own_requeued).toBeGreaterThan(0);
    motesim("firmware pack mine.wasm --out pack");
    for (const file of ["slots/29.uf2", "images/mote/motesim_translated.inc", "qemu/Makefile"])
      expect(existsSync(join(home, "pack", file))).toBe(true);
  });
});
