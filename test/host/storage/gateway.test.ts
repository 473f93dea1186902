import { expect, test } from "vitest";
import { runLab, SinkHost } from "../../../host/labs.js";
import { lab, plant } from "../../support/clusters.js";

test.each([1, 2, 3])("with the primary crashed and then cut off, each reading counts once: seed %i", async (seed) => {
  let totals = [];
  const row = await runLab(
    "gateway",
    { seed },
    {
      onAnswer: (rows) => {
        totals = rows;
      },
    },
  );
  expect(row).toMatchObject({
    lost: 0,
    duplicated: 0,
    crashes: 1,
    partitions: 1,
    primaries: 3,
    acknowledged: row.delivered,
    counted: row.delivered,
  });
  expect(row.delivered).toBeGreaterThan(0.9 * 11 * 18);
  expect(row.backups).toBeGreaterThan(0);
  const countOf = (kind) => totals.filter(({ of }) => of.startsWith(kind)).reduce((sum, { count }) => sum + count, 0);
  expect([countOf("node"), countOf("region")]).toEqual([row.delivered, row.delivered]);
});

test("the audit notices a reading that is stored twice", async () => {
  plant(SinkHost, "offer", function (original) {
    const { port } = this;
    this.port = {
      ...port,
      send: (to, offer) => port.send(to, { ...offer, readings: offer.readings.with(-1, offer.readings[0]) }),
    };
    original();
    this.port = port;
  });
  await expect(lab("gateway", { case: "calm" })).rejects.toThrow(/[1-9]\d* counted again/);
});
