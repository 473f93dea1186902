import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { plannerModule } from "../../host/flash/images.js";
import { schedule } from "../../host/index.js";
import { solve } from "../../host/planning/optimal.js";
import { dataPath, dataTest, readCsv } from "../support/files.js";
import { quietRun } from "../support/worlds.js";
import { countSchedules, isFeasible, loadsOf, optimumOf, optionsOf, peakOf } from "./schedule-oracle.js";

const NODES = 7;
const treePaths = fc
  .tuple(
    fc.array(fc.nat(), { minLength: NODES, maxLength: NODES }),
    fc.array(fc.integer({ min: 1, max: NODES - 1 }), { maxLength: 7 }),
  )
  .map(([picks, sources]) => {
    const pathFrom = (node) => (node === 0 ? [0] : [node, ...pathFrom(picks[node] % node)]);
    return sources.map(pathFrom);
  });
const anyPaths = fc.array(fc.shuffledSubarray([...Array(NODES).keys()], { minLength: 2, maxLength: 5 }), {
  maxLength: 25,
  size: "max",
});

const problemsOf = (paths, hopLimit) =>
  fc
    .tuple(fc.integer({ min: 1, max: 4 }), paths, hopLimit, fc.infiniteStream(fc.noBias(fc.nat(999))))
    .map(([period, chosen, limit, picks]) => {
      const pick = (bound) => 1 + (picks.next().value % bound);
      const tasks = chosen.map((path) => ({ path, deadline: pick(4 * period) }));
      return { period, hopLimit: limit, activeSlot: Array.from({ length: NODES }, () => pick(period)), tasks };
    });
const NO_LIMIT = fc.constant(undefined);

async function checkedSolution(problem, scheduler) {
  const solution = await schedule(problem, scheduler);
  for (const [index, task] of problem.tasks.entries()) {
    const slots = solution.schedule[index];
    expect(slots === null ? optionsOf(problem, task).length === 0 : isFeasible(problem, task, slots)).toBe(true);
  }
  expect(solution.peakLoad).toBe(peakOf(problem, solution.schedule));
  return solution;
}

const forAll = (problems, check) => fc.assert(fc.asyncProperty(problems, check), { numRuns: 400 });

describe.each([
  ["without a hop limit", NO_LIMIT],
  ["with a hop limit", fc.nat(5)],
])("%s", (_name, hopLimit) => {
  test("bst takes every hop as early as possible", () =>
    forAll(problemsOf(anyPaths, hopLimit), async (problem) => {
      const earliest = problem.tasks.map((task) => optionsOf(problem, task)[0] ?? null);
      expect((await checkedSolution(problem, "bst")).schedule).toEqual(earliest);
    }));

  test("sat equals brute force", () =>
    forAll(problemsOf(treePaths, hopLimit), async (problem) => {
      expect((await checkedSolution(problem, "sat")).peakLoad).toBe(optimumOf(problem));
    }));

  test("sag is feasible, never worse than bst, and stops only when no peak cell has a move", () =>
    forAll(problemsOf(anyPaths, hopLimit), async (problem) => {
      const { peakLoad, schedule: slotsByTask } = await checkedSolution(problem, "sag");
      expect(peakLoad).toBeLessThanOrEqual((await schedule(problem, "bst")).peakLoad);
      const loads = loadsOf(problem, slotsByTask);
      for (const [index, task] of problem.tasks.entries()) {
        const loadAt = (hop, slot) => loads.get(`${task.path[hop + 1]}@${slot}`) ?? 0;
        for (const [from, slot] of (slotsByTask[index] ?? []).entries()) {
          for (
            let shift = problem.period;
            loadAt(from, slot) === peakLoad && shift <= task.deadline;
            shift += problem.period
          ) {
            const moved = slotsByTask[index].map((old, hop) => (hop < from ? old : old + shift));
            const hasRoom = moved.every((later, hop) => hop < from || loadAt(hop, later) < peakLoad - 1);
            expect(hasRoom && isFeasible(problem, task, moved)).toBe(false);
          }
        }
      }
    }));
});

test("the paper's example has optimum 2, and 3 under bst", async () => {
  const paths = [
    [1, 3, 5],
    [2, 3, 5],
    [0, 3, 6],
    [4, 6],
  ];
  const problem = {
    period: 5,
    hopLimit: 8,
    activeSlot: [1, 1, 1, 3, 1, 3, 5],
    tasks: paths.map((path) => ({ path, deadline: 8 })),
  };
  expect(optimumOf(problem)).toBe(2);
  expect((await checkedSolution(problem, "bst")).peakLoad).toBe(3);
  expect((await checkedSolution(problem, "sag")).peakLoad).toBe(2);
  await expect(schedule(problem, "sat")).rejects.toThrow(/tasks\[2\] leaves it: use sag/);
});

test("the paper's hardness gadget has exactly 6 schedules with peak 1, and its misprint has none", async () => {
  const gadget = (thirdPath) => ({
    period: 1,
    hopLimit: 0,
    activeSlot: Array(12).fill(1),
    tasks: ["AGIL", "BGJ", thirdPath, "DHK", "EHI", "FHJL"].map((path) => ({
      path: [...path].map((name) => name.charCodeAt(0) - 65),
      deadline: 3,
    })),
  });
  expect(countSchedules(gadget("CGK"), 1)).toBe(6);
  expect(countSchedules(gadget("CGKL"), 1)).toBe(0);
  expect((await checkedSolution(gadget("CGK"), "bst")).peakLoad).toBe(3);
  expect((await checkedSolution(gadget("CGK"), "sag")).peakLoad).toBeLessThan(3);
});

test("sat copes with a far deadline and with more tasks than one page of memory holds", async () => {
  const tasks = Array.from({ length: 20_000 }, (_, task) => ({
    path: [2 + task, 1, 0],
    deadline: task < 10 ? 1e9 : 1000,
  }));
  expect((await checkedSolution({ period: 10, activeSlot: Array(20_002).fill(4), tasks }, "sat")).peakLoad).toBe(200);
});

test.each([
  [{ period: 0 }, /period must be a whole number from 1/],
  [{ activeSlot: [1, 6] }, /activeSlot\[1\] must be a whole number from 1 to 5, and is 6/],
  [{ hoplimt: 1 }, /did you mean hopLimit/],
  [{ tasks: [{ path: [0, 2], deadline: 5 }] }, /tasks\[0\].path\[1\]/],
  [{ tasks: [{ path: [0, 1, 0], deadline: 5 }] }, /visits node 0 twice/],
  [{ tasks: [{ path: [0, 1] }] }, /deadline .* is missing/],
  [{ period: 1, activeSlot: [1, 1], tasks: [{ path: [0, 1], deadline: 1e9 }] }, /shorten the deadline/],
])("a bad problem is refused by name: %j", (change, message) =>
  expect(schedule({ period: 5, activeSlot: [1, 2], tasks: [], ...change }, "sag")).rejects.toThrow(message),
);

dataTest("on problems with proven optima, bst equals its column and sat the optimum of every tree", async () => {
  const rows = readCsv(dataPath("scheduling", "optima.csv"));
  expect(rows).toHaveLength(21);
  for (const row of rows) {
    const problem = JSON.parse(readFileSync(dataPath("scheduling", row.file), "utf8"));
    const bst = await checkedSolution(problem, "bst");
    expect(bst.peakLoad).toBe(Number(row.bst_peak_load));
    expect(bst.schedule.filter((slots) => slots === null)).toHaveLength(Number(row.unschedulable));
    const sag = await checkedSolution(problem, "sag");
    expect(sag.peakLoad).toBeLessThanOrEqual(bst.peakLoad);
    expect(sag.peakLoad).toBeGreaterThanOrEqual(Number(row.optimal_peak_load));
    if (row.file.startsWith("tree"))
      expect((await checkedSolution(problem, "sat")).peakLoad).toBe(Number(row.optimal_peak_load));
  }
});

describe("search and optimal", () => {
  const fewPaths = fc.array(fc.shuffledSubarray([0, 1, 2, 3], { minLength: 2, maxLength: 4 }), {
    maxLength: 7,
    size: "max",
  });
  const problems = problemsOf(fewPaths, fc.option(fc.nat(5), { nil: undefined }));

  test("search is feasible and equals brute force", () =>
    forAll(problems, async (problem) => {
      expect((await checkedSolution(problem, "search")).peakLoad).toBe(optimumOf(problem));
    }));

  test("from bst's schedule, the solver finds and proves what brute force does", () =>
    fc.assert(
      fc.asyncProperty(problems, async (problem) => {
        const { peakLoad, schedule: slots, proved } = await solve(await plannerModule(), problem, "optimal", 60, "bst");
        expect({ peakLoad, proved }).toEqual({ peakLoad: optimumOf(problem), proved: true });
        expect(
          problem.tasks.every((task, index) => slots[index] === null || isFeasible(problem, task, slots[index])),
        ).toBe(true);
      }),
      { numRuns: 150 },
    ));

  dataTest("both find every proven optimum", async () => {
    for (const { file, optimal_peak_load } of readCsv(dataPath("scheduling", "optima.csv"))) {
      const problem = JSON.parse(readFileSync(dataPath("scheduling", file), "utf8"));
      expect((await checkedSolution(problem, "search")).peakLoad, file).toBe(Number(optimal_peak_load));
      expect(await schedule(problem, "optimal"), file).toMatchObject({
        peakLoad: Number(optimal_peak_load),
        proved: true,
      });
    }
  });

  dataTest("a solver that runs out of time says so, and still gives a schedule", async () => {
    const problem = JSON.parse(readFileSync(dataPath("scheduling", "walk-hop-limit-2.json"), "utf8"));
    const solution = await solve(await plannerModule(), problem, "optimal", 1e-9, "bst");
    expect(solution.proved).toBe(false);
    expect(solution.peakLoad).toBe(peakOf(problem, solution.schedule));
  });

  test("a run reports the proof", async () => {
    const [optimal, sat] = [await quietRun({ scheduler: "optimal", packets: 1 }), await quietRun({ packets: 1 })];
    expect(optimal).toMatchObject({ proved_optimal: 1, peak_load: sat.peak_load });
  });

  test("a scheduler that needs links is refused for a bare problem", () =>
    expect(schedule({ period: 1, activeSlot: [1], tasks: [] }, "tdma")).rejects.toThrow(/needs a network's links/));
});
