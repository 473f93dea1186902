import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { compare, run, sweep } from "../../../host/index.js";
import { CLI, readCsv, scratchPath } from "../../support/files.js";
import { startMotesim, until } from "../../support/processes.js";
import { SAMPLES, simulationOf } from "../../support/samples.js";

const LAYOUT = "id,x,y\n0,0,0\n1,10,0\n2,20,0\n";
const RUNS = "scheduler,seed,yield\nbst,1,0.1\nbst,2,0.2\nsat,1,0.3\nsat,2,0.5\n";
const SMALL = "--nodes 3 --area 10 --packets 1";
const IS_INPUT = /is an input of this command/;
const IS_NOT_OURS = /is not a file that motesim wrote/;

/** A folder with those files, in which commands run as a user types them. */
function home(files = {}, env = {}) {
  const folder = dirname(scratchPath());
  const at = (name) => join(folder, name);
  const put = (name, content) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), content);
  };
  for (const [name, content] of Object.entries(files)) put(name, content);
  const motesim = (line) =>
    spawnSync(process.execPath, [CLI, ...line.split(" ")], {
      cwd: folder,
      encoding: "utf8",
      env: { ...process.env, ...env },
    });
  const contents = (under = ".") =>
    readdirSync(at(under)).flatMap((entry) => {
      const name = join(under, entry);
      if (lstatSync(at(name)).isDirectory()) return contents(name);
      return [[name, lstatSync(at(name)).isSymbolicLink() ? readlinkSync(at(name)) : readFileSync(at(name), "latin1")]];
    });
  return {
    at,
    put,
    text: (name) => readFileSync(at(name), "utf8"),
    succeeds(line) {
      const { status, stderr } = motesim(line);
      expect(status, stderr).toBe(0);
      return stderr;
    },
    /** With one message, and with every file as it was. */
    refuses(line, message) {
      const before = contents();
      const { status, stderr } = motesim(line);
      expect(stderr.replace(/^warning: .*\n/gm, "")).toMatch(/^error: .*\n$/);
      expect(stderr).toMatch(message);
      expect(status).toBe(2);
      expect(contents()).toEqual(before);
    },
  };
}

describe("a layout in the results folder", () => {
  test.each(["", " --force"])("outlives a sweep%s", (force) => {
    const { succeeds, text } = home({ "site/nodes.csv": LAYOUT });
    succeeds(`sweep --topology site/nodes.csv --out site${force}`);
    succeeds(`sweep ${SMALL} --out site --force`);
    expect(text("site/nodes.csv")).toBe(LAYOUT);
  });

  test("stops a run, whether it is read or not, and whoever made it", () => {
    const { refuses, succeeds } = home({ "site/nodes.csv": LAYOUT });
    refuses("run --topology site/nodes.csv --out site", IS_INPUT);
    refuses("run --topology site/nodes.csv --out site --force", IS_INPUT);
    refuses(`run ${SMALL} --out site --force`, IS_NOT_OURS);
    succeeds("topology generate --nodes 3 --area 10 --out made/nodes.csv");
    refuses(`run ${SMALL} --out made --force`, IS_NOT_OURS);
  });

  test("is kept while it is read, even if it is an earlier run's", () => {
    const { refuses, succeeds, text } = home();
    succeeds(`run ${SMALL} --out site`);
    const nodes = text("site/nodes.csv");
    refuses("run --topology site/nodes.csv --out site --force", IS_INPUT);
    succeeds("sweep --topology site/nodes.csv --out site --force");
    expect(text("site/nodes.csv")).toBe(nodes);
  });
});

describe("a user's file under the name of a result", () => {
  const names = {
    run: ["runs.csv", "nodes.csv", "rounds.csv", "report.html", "detail.json.gz", "manifest.json", "scenario.yaml"],
    sweep: ["runs.csv", "summary.csv", "failures.txt", "report.html", "manifest.json", "experiment.yaml"],
  };

  test.each(["run", "sweep"])("stops a forced %s that would write it, with the earlier results whole", (command) => {
    const { at, put, refuses, succeeds } = home();
    succeeds(`${command} ${SMALL} --out earlier`);
    for (const name of names[command]) {
      rmSync(at("out"), { recursive: true, force: true });
      cpSync(at("earlier"), at("out"), { recursive: true });
      put(`out/${name}`, "version: 1\napp: collect\nnodes: 9\n");
      refuses(`${command} ${SMALL} --buffer 7 --out out --force`, new RegExp(`${name} ${IS_NOT_OURS.source}`));
    }
  });

  test.each([
    ["run", "sweep"],
    ["sweep", "run"],
  ])("outlives a forced %s that does not write it", (command, other) => {
    const { at, put, succeeds, text } = home();
    succeeds(`${command} ${SMALL} --out out`);
    const [journal] = readdirSync(at("out/journal"));
    const mine = [...names[other].filter((name) => !names[command].includes(name)), `journal/${journal}/notes.txt`];
    for (const name of mine) put(`out/${name}`, "mine");
    succeeds(`${command} ${SMALL} --buffer 7 --out out --force`);
    expect(mine.map((name) => text(`out/${name}`))).toEqual(mine.map(() => "mine"));
  });

  test.each(["summary.csv", "report.html"])("stops report, and a resumed sweep: %s", (name) => {
    const { put, refuses, succeeds } = home();
    succeeds(`sweep ${SMALL} --out out`);
    put(`out/${name}`, "mine");
    refuses("report out", IS_NOT_OURS);
    refuses(`sweep ${SMALL} --out out`, IS_NOT_OURS);
  });

  test("keeps its place among the figures, with a warning", () => {
    const { at, succeeds, text } = home({ "out/figures/map.svg": "<svg/>", "out/figures/mine.svg": "<svg/>" });
    expect(succeeds(`run ${SMALL} --out out --force`)).toMatch(/warning: .*map.svg is not a file that motesim wrote/);
    succeeds("report out");
    expect([text("out/figures/map.svg"), text("out/figures/mine.svg")]).toEqual(["<svg/>", "<svg/>"]);
    expect(existsSync(at("out/figures/load.svg"))).toBe(true);
  });

  test("may be a link, which is the user's whatever it leads to", () => {
    const { at, refuses, succeeds } = home();
    succeeds(`sweep ${SMALL} --out first`);
    mkdirSync(at("out"));
    symlinkSync("../first/runs.csv", at("out/runs.csv"));
    refuses(`sweep ${SMALL} --out out --force`, IS_NOT_OURS);
  });
});

test("the settings file that a command reads stays, also where flags override it", () => {
  const { refuses, succeeds, text } = home({ "mine/experiment.yaml": "# Mine\nnodes: 3\narea: 10\n" });
  succeeds("sweep mine/experiment.yaml --out mine --force");
  expect(text("mine/experiment.yaml")).toContain("# Mine");
  refuses("sweep mine/experiment.yaml --seeds 2 --out mine --force", IS_INPUT);
  succeeds(`run ${SMALL} --out ours`);
  refuses("run ours/scenario.yaml --seed 2 --out ours --force", IS_INPUT);
});

test.each([
  `run ${SMALL}`,
  "run --app beacon --duration 2",
  "run --app sync --nodes 3 --area 10 --duration 60",
  "sweep --app beacon,saturate --duration 1 --nodes 3 --area 10",
  `sweep ${SMALL} --engine shared,isolated`,
  "sweep --lab bully,ring-election",
])("all that %j writes is replaced by --force, also in a copy with no journal or manifest", (line) => {
  const { at, succeeds } = home();
  succeeds(`${line} --out first`);
  cpSync(at("first"), at("copy"), { recursive: true, filter: (path) => !/journal|manifest/.test(path) });
  expect(succeeds(`${line} --seed 2 --out copy --force`)).not.toContain("motesim wrote");
  expect(readCsv(at("copy/runs.csv"))[0].seed).toBe("2");
});

describe.each([
  ["out.pcap", `run ${SMALL} --pcap`],
  ["out.bin", `run ${SMALL} --serial`],
  ["out.csv", "compare runs.csv --by scheduler --out"],
  ["out.csv", "topology generate --out"],
  ["out.txt", "topology convert site.csv --out"],
  ["out.svg", "topology draw --out"],
  ["out.svg", "lab bully --diagram"],
  ["out.csv", "lab mapreduce --answer"],
])("%s from %s", (name, line) => {
  test("replaces only what motesim wrote and nobody changed, and only with --force", () => {
    const { at, put, refuses, succeeds, text } = home({ "runs.csv": RUNS, "site.csv": LAYOUT, [name]: "mine" });
    refuses(`${line} ${name} --force`, IS_NOT_OURS);
    put(name, "");
    succeeds(`${line} ${name}`);
    const written = text(name);
    refuses(`${line} ${name}`, /add --force/);
    succeeds(`${line} ./${name} --force`);
    expect(text(name)).toBe(written);
    appendFileSync(at(name), "my note\n");
    refuses(`${line} ${name} --force`, IS_NOT_OURS);
  });
});

test("an input is known under every spelling and through every link", () => {
  const { at, refuses, succeeds } = home();
  succeeds("topology generate --nodes 3 --area 10 --out deep/site.csv");
  mkdirSync(at("deep/er"));
  symlinkSync("deep/site.csv", at("soft.csv"));
  linkSync(at("deep/site.csv"), at("hard.csv"));
  symlinkSync("deep/er", at("door"));
  const spellings = [
    "deep/site.csv",
    "./deep//site.csv",
    at("deep/site.csv"),
    "soft.csv",
    "hard.csv",
    "door/../site.csv",
  ];
  for (const path of [...spellings, "absent/../deep/site.csv"])
    refuses(`topology convert deep/site.csv --out ${path} --force`, IS_INPUT);
  for (const path of spellings) refuses(`topology convert ${path} --out deep/site.csv --force`, IS_INPUT);
});

test("a file that a topology names is an input too", () => {
  const plugin = "<plugin>Mobility<positions>[CONFIG_DIR]/walk.dat</positions></plugin>";
  const { refuses } = home({
    "site.csc": simulationOf("UDGM", "", { 1: 0, 2: 9 }, plugin),
    "walk.dat": SAMPLES.mobility,
  });
  refuses("topology convert site.csc --to gains --out walk.dat --force", IS_INPUT);
  refuses("run --topology site.csc --serial walk.dat --force", IS_INPUT);
});

test("a results folder is known through a link", () => {
  const { at, refuses, succeeds } = home();
  succeeds(`run ${SMALL} --out site`);
  symlinkSync("site", at("door"));
  refuses("run --topology door/nodes.csv --out site --force", IS_INPUT);
  refuses("run --topology site/nodes.csv --out door/ --force", IS_INPUT);
});

test("compare, log and lab do not write over what they read", () => {
  const { refuses, succeeds } = home();
  succeeds(`sweep ${SMALL} --scheduler bst,sat --out out`);
  refuses("compare out --by scheduler --out out/runs.csv --force", IS_INPUT);
  succeeds(`run ${SMALL} --serial capture`);
  refuses(`firmware log capture ${SMALL} --out capture --force`, IS_INPUT);
  succeeds("lab mapreduce --answer table.csv");
  refuses("lab mapreduce --set input=table.csv --answer table.csv --force", IS_INPUT);
});

test("one output that is refused leaves the others as they were, and two cannot share a file", async () => {
  const { at, refuses, succeeds } = home({ "mine.bin": "a night on the testbed", "mine/nodes.csv": LAYOUT });
  succeeds(`run ${SMALL} --out out --pcap out.pcap`);
  refuses(`run ${SMALL} --seed 2 --out out --pcap out.pcap --serial mine.bin --force`, IS_NOT_OURS);
  refuses(`run ${SMALL} --seed 2 --out mine --pcap out.pcap --force`, IS_NOT_OURS);
  refuses(`run ${SMALL} --seed 2 --out out --pcap mine.bin/under.pcap --force`, /part of its path is a file/);
  await expect(run({ nodes: 3, area: 10 }, { pcap: at("both"), serial: at("./both") })).rejects.toThrow(/two outputs/);
});

test("the capture of a run that was killed is replaced by --force", async () => {
  const { at, succeeds } = home();
  const killed = startMotesim(["run", "--app", "beacon", "--duration", 1_000_000, "--pcap", at("cut.pcap")]);
  await until(() => statSync(at("cut.pcap"), { throwIfNoEntry: false })?.size > 200_000);
  killed.child.kill("SIGKILL");
  await killed.exited;
  succeeds(`run ${SMALL} --pcap cut.pcap --force`);
  expect(statSync(at("cut.pcap")).size).toBeLessThan(200_000);
});

test("with no cache to keep receipts in, a file is written and then counts as the user's", () => {
  const { refuses, succeeds } = home({}, { XDG_CACHE_HOME: "/dev/null", HOME: "/dev/null" });
  succeeds("topology generate --out site.csv");
  refuses("topology generate --out site.csv --force", IS_NOT_OURS);
  succeeds("topology generate --out /dev/null");
});

test("build replaces its own module and settings, and no others", () => {
  const { at, put, refuses, succeeds, text } = home({ "other.wasm": "\0asm\x01\0\0\0" });
  succeeds("firmware new mine");
  succeeds("firmware build mine --out mine.wasm");
  succeeds("firmware build mine --out mine.wasm");
  refuses("firmware build mine --out other.wasm", IS_NOT_OURS);
  symlinkSync("mine/main.ts", at("source.wasm"));
  refuses("firmware build mine --out source.wasm", IS_NOT_OURS);
  put("mine/settings.generated.ts", text("mine/settings.generated.ts").replace(/^.*\n/, "// Mine now.\n"));
  refuses("firmware build mine --out mine.wasm", IS_NOT_OURS);
  refuses("firmware new absent/../mine", /exists already/);
});

test("pack keeps the module that it reads, edited glue, and the user's files among its own", () => {
  const { at, put, refuses, succeeds, text } = home();
  const flags = "--app beacon --area 10 --out pack --force";
  succeeds(`firmware pack beacon --nodes 3 ${flags}`);
  refuses(`firmware pack pack/images/mote/module.wasm ${flags}`, IS_INPUT);
  const mine = ["pack/slots/labels.txt", "pack/slots/9.hex", "pack/images/mote/notes.txt", "pack/images/old/a.wasm"];
  for (const name of mine) put(name, "mine");
  succeeds(`firmware pack beacon --nodes 2 ${flags}`);
  expect(mine.map(text)).toEqual(mine.map(() => "mine"));
  expect(readdirSync(at("pack/slots")).filter((name) => name.startsWith("2."))).toEqual([]);
  appendFileSync(at("pack/qemu/board.c"), "/* My radio driver. */\n");
  refuses(`firmware pack beacon --nodes 2 ${flags}`, /board.c is not a file that motesim wrote/);
});

test("in a script, one call's input is protected from that call alone", async () => {
  const out = scratchPath();
  const quiet = { onWarning() {}, out, force: true };
  await run({ nodes: 3, area: 10 }, quiet);
  await expect(run({ topology: join(out, "nodes.csv") }, quiet)).rejects.toThrow(IS_INPUT);
  await run({ nodes: 4, area: 10 }, quiet);
  await compare([out, out]);
  await sweep({ nodes: 5, area: 10 }, { ...quiet, jobs: 1 });
  expect(readCsv(join(out, "runs.csv"))).toMatchObject([{ nodes: "5" }]);
});

describe("the ending of an output's name", () => {
  test.each([
    "compare runs.csv --by scheduler --out f.svg",
    "compare runs.csv --by scheduler --out f.XLSX",
    "compare runs.csv --by scheduler --out f.csv.gz",
    "compare runs.csv --by scheduler --format json --out f.csv",
    "topology generate --out f.json",
    "topology generate --to gains --out f.csv",
    "topology convert site.csv --out f.k7",
    "topology draw --out f.html",
    `run ${SMALL} --pcap f.pcapng`,
    `run ${SMALL} --serial f.csv`,
    "lab bully --diagram f.png",
    "lab mapreduce --answer f.json",
    "firmware log capture --out f.md",
  ])("is refused in %j", (line) => {
    home({ "runs.csv": RUNS, "site.csv": LAYOUT }).refuses(line, /f\.\S+ ends in \.\w+, and this output is /);
  });

  test.each([`run ${SMALL} --out f.json`, `sweep ${SMALL} --out f.csv`, "firmware pack beacon --out f.hex"])(
    "is refused for the folder of %j",
    (line) => home().refuses(line, /is named like a file/),
  );

  test.each([
    ["f.CSV", /^metric,baseline,/],
    ["f.markdown", /^\| metric /],
    ["f.json", /^\[\{"point"/],
    ["f.txt", /^metric +baseline/],
    ["f.txt --format csv", /^metric,baseline,/],
    ["csv", /^metric +baseline/],
    ["v1.json/f.2", /^metric +baseline/],
  ])("decides what compare writes to %s", (out, form) => {
    const { succeeds, text } = home({ "runs.csv": RUNS });
    succeeds(`compare runs.csv --by scheduler --out ${out}`);
    expect(text(out.split(" ")[0])).toMatch(form);
  });
});
