import { expect, test } from "vitest";
import { mapReduceLab, runLab } from "../../../host/labs.js";
import { meterRows } from "../../../host/storage/mapreduce/meters.js";
import { readRecords } from "../../../host/topology/read/records.js";
import { lab } from "../../support/clusters.js";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";

async function answerOf(job, settings) {
  let answer = null;
  const row = await runLab(job, settings, {
    onAnswer: (rows) => {
      answer = rows;
    },
  });
  return { ...row, answer };
}

test.each([
  {},
  { kill: 2 },
  { kill: 1, faults: "random", combiner: false },
  { kill: 2, faults: "random", workers: 7, blockRows: 31 },
])("each region's use is its meters' last readings less their first, with %j", async (settings) => {
  const used = {};
  for (const { region, month, reading } of new Map(
    meterRows(200, 3)
      .filter((row) => row.reading !== null)
      .map((row) => [row.meter + row.month, row]),
  ).values())
    used[region] = (used[region] ?? 0) + ({ "2026-01": -reading, "2026-12": reading }[month] ?? 0);
  const { answer, repeated_tasks } = await answerOf("mapreduce", { seed: 3, ...settings });
  expect(Object.fromEntries(answer.map((row) => [row.region, row.used]))).toEqual(used);
  expect(repeated_tasks > 0).toBe("kill" in settings);
});

test("combiners cut what is shuffled", async () => {
  expect((await lab("locality", { combiner: false })).shuffled_values).toBe(2200);
  expect((await lab("locality", {})).shuffled_values).toBeLessThanOrEqual(22 * 5);
});

const numbers = () => Array.from({ length: 500 }, (_, number) => ({ number }));
const byParity = ({ number }) => [[number % 2, number]];

test("reduce gets its values in the order of the input, through crashes", async () => {
  const job = mapReduceLab({
    rows: numbers,
    stages: [{ map: byParity, reduce: (_, all) => all.map((number) => ({ number })) }],
  });
  const { answer } = await answerOf(job, { kill: 2, blockRows: 9, faults: "random" });
  expect(answer).toEqual([0, 1].flatMap((parity) => numbers().filter(({ number }) => number % 2 === parity)));
});

test("a combiner that changes the answer is caught", async () => {
  const job = mapReduceLab({
    rows: numbers,
    stages: [{ map: byParity, combine: (_, all) => all.length, reduce: (_, all) => ({ count: all.length }) }],
  });
  await expect(runLab(job)).rejects.toThrow(/where a single process gets/);
});

test.each([
  [{ kill: 3 }, /block \d+ is lost/],
  [{ kill: 4 }, /must leave a worker/],
  [{ workers: 2 }, /3 replicas need as many workers/],
  [{ input: fileWith("meter,month,reading\nA,2026-01,5\n") }, /has no region/],
  [{ input: fileWith("meter,month,region,reading\n,,,kWh\nA,2026-01,east,5\n") }, /only numbers.*kWh/],
  [{ input: fileWith("meter,month,region,reading\nA,soon,east,5\n") }, /the month "soon"/],
])("%j fails with its cause", (settings, message) => expect(lab("mapreduce", settings)).rejects.toThrow(message));

test("--answer keeps text as text", () => {
  const [input, answer] = [
    fileWith("meter,month,region,reading\nA,2026-12,=1+1,5\nA,2027-01,=1+1,8\nA,2027-03,=1+1,99\n"),
    scratchPath("answer.csv"),
  ];
  expect(motesim("lab", "mapreduce", "--set", `input=${input}`, "--answer", answer).status).toBe(0);
  expect(readCsv(answer)).toEqual([{ region: "'=1+1", used: "3" }]);
});

const read = (text) => readRecords(Buffer.from(text), "in.csv");

test.each([
  "room_name,day,kwh,code\n#1 hall,2026-01-31,1234.5,007\nlab,2026-02-01,,12\n",
  "\ufeffUse by room;;;\r\n\r\nRoom Name;Day;KWH;Code\r\n#1 hall;31.01.2026;1.234,5;007\r\n;;;\r\nlab;01.02.2026;;12\r\n",
  'room_name\tday\tkwh\tcode\n"#1 hall"\t1/31/2026\t1,234.5\t007\nroom_name\tday\tkwh\tcode\n lab \t2/1/2026\t\t12',
])("a table reads the same as %j", (text) => {
  expect(read(text)).toEqual([
    { room_name: "#1 hall", day: "2026-01-31", kwh: 1234.5, code: "007" },
    { room_name: "lab", day: "2026-02-01", kwh: null, code: "12" },
  ]);
});

test.each([
  ["a,day\nx,01/02/2026\n", /in.csv:2.*day or its month first/],
  ["a;b\nx;1,234\n", /in.csv:2.*fraction or thousands/],
  ["a,b\nx,1\nTotal,1\n", /in.csv:3.*totals/],
  ["a,A\n1,2\n", /two columns/],
  ["1,2\n3,4\n", /needs a header/],
  ["a,b\n1,2\n3,4,5\n", /in.csv:3.*no name/],
])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));
