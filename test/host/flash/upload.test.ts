import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FrameReader, Kind } from "../../../host/flash/link.js";
import { openPort } from "../../../host/flash/port.js";
import { slotImage } from "../../../host/flash/slot.js";
import { Request, uploadRequests } from "../../../host/flash/upload.js";
import { boardTest, packOf, startBoard, wasm3Test } from "../../support/boards.js";
import { fileWith, motesim } from "../../support/files.js";
import { until } from "../../support/processes.js";
import { buildBoard } from "../../support/qemu.js";
import { buildFixture } from "../../support/worlds.js";

const pack = packOf(await buildFixture("announce"), "--app", "beacon", "--nodes", 4, "--area", 10);
const slotOf = (address) => readFileSync(join(pack, "slots", `${address}.bin`));

async function connect(board) {
  const port = await openPort(board.device, 115_200, { lock: false });
  const [reader, frames] = [new FrameReader(), []];
  port.on("data", (bytes) => frames.push(...reader.take(bytes))).on("error", () => {});
  onTestFinished(() => void (port.isOpen && port.close()));
  const ask = async (request, frame = request.frame) => {
    port.write(frame);
    // A board that is still starting up hears nothing.
    const repeating = setInterval(() => port.write(frame), 200);
    await until(() => frames.some((one) => request.faultIn(one) !== undefined)).finally(() => clearInterval(repeating));
    return frames.map((one) => request.faultIn(one)).find((fault) => fault !== undefined);
  };
  /** The address that the firmware says from now on. */
  const running = async () => {
    await ask(new Request(Kind.Data, 1));
    frames.length = 0;
    await until(() => frames.some(({ kind }) => kind === Kind.Serial));
    return frames.find(({ kind }) => kind === Kind.Serial).content.readUInt32LE(0);
  };
  const afterReset = async () => {
    await board.reset();
    return running();
  };
  const upload = async (slot) => {
    for (const request of uploadRequests(slot)) {
      const fault = await ask(request);
      if (fault !== "") return fault;
    }
    return ask(new Request(Kind.Start));
  };
  return { port, ask, running, afterReset, upload };
}

boardTest("flash gives each of several ports its node, which then survives a reset", async () => {
  const programs = [await buildBoard(pack), await buildBoard(pack, { machine: "microbit" })];
  const boards = await Promise.all(programs.map((program) => startBoard(program)));
  const ports = boards.map(({ device }) => device).join();
  expect(motesim("firmware", "flash", pack, "--port", ports).stdout).toMatch(
    /node 0 is verified.*\n.*node 1 is verified/,
  );
  expect(motesim("firmware", "flash", pack, "--port", ports, "--node", "3,2").status).toBe(0);
  const lines = await Promise.all(boards.map(connect));
  expect(await Promise.all(lines.map((line) => line.running()))).toEqual([3, 2]);
  expect(await Promise.all(lines.map((line) => line.afterReset()))).toEqual([3, 2]);
});

for (const machine of ["mps2-an385", "microbit"]) {
  boardTest(`on ${machine}, an upload that is cut at any point leaves the old firmware`, async () => {
    const line = await connect(await startBoard(await buildBoard(pack, { machine })));
    // Once for each of the two slots.
    for (const old of [1, 2]) {
      expect(await line.upload(slotOf(old))).toBe("");
      const count = [...uploadRequests(slotOf(3))].length;
      for (let whole = 0; whole < count; whole++) {
        const requests = [...uploadRequests(slotOf(3))];
        for (const request of requests.slice(0, whole)) expect(await line.ask(request)).toBe("");
        line.port.write(requests[whole].frame.subarray(0, -3));
        expect([await line.running(), await line.afterReset()]).toEqual([old, old]);
      }
    }
  });

  boardTest(`on ${machine}, an image with any one byte corrupt is refused`, async () => {
    const line = await connect(await startBoard(await buildBoard(pack, { machine })));
    await line.upload(slotOf(1));
    const slot = slotOf(2);
    const payloadEnd = 32 + slot.readUInt32LE(8) + 4 * slot.readUInt32LE(12);
    for (const at of [...Array(24).keys(), 32, 33, 200, 400, payloadEnd - 1]) {
      const corrupt = Buffer.from(slot);
      corrupt[at] ^= 1 << (at % 8);
      expect(await line.upload(corrupt)).toMatch(/checksum|not a slot|interface|too large/);
    }
    expect([await line.running(), await line.afterReset()]).toEqual([1, 1]);
  });
}

boardTest("a frame that the line damaged is ignored, and one that comes twice is harmless", async () => {
  const line = await connect(await startBoard(await buildBoard(pack)));
  for (const request of uploadRequests(slotOf(2))) {
    const damaged = request.frame.map((byte, at) => (at === request.frame.length - 8 ? byte ^ 4 : byte));
    expect(await line.ask(request, Buffer.concat([damaged, request.frame, request.frame]))).toBe("");
  }
  expect(await line.afterReset()).toBe(2);
});

wasm3Test("a whole image that the runtime cannot load leaves the old firmware", async () => {
  const line = await connect(await startBoard(await buildBoard(pack, { runtime: "wasm3" })));
  await line.upload(slotOf(1));
  expect(
    await line.upload(slotImage({ bytes: Buffer.from("not wasm at all"), memoryBytes: 2048 }, new Int32Array(4))),
  ).toMatch(/malformed/);
  expect([await line.running(), await line.afterReset()]).toEqual([1, 1]);
});

boardTest("the .hex file, written by a programmer, boots", async () => {
  const board = await startBoard(await buildBoard(pack), "-device", `loader,file=${join(pack, "slots", "3.hex")}`);
  expect(await (await connect(board)).running()).toBe(3);
});

test("flash refuses what it cannot do before it opens a port", () => {
  const damaged = fileWith("", "damaged.bin");
  writeFileSync(
    damaged,
    slotOf(1).map((byte, at) => (at === 99 ? ~byte : byte)),
  );
  for (const [words, message] of [
    [[damaged], /damaged/],
    [[join(pack, "slots", "1.hex")], /not a slot image/],
    [[pack, "--node", "9"], /"9" is not in the network/],
    [[pack, "--node", "1,2"], /1 ports for 2 nodes/],
    [[pack, "--port", "b", "--node", "1,1"], /twice/],
    [[pack], /cannot open a as a serial port/],
  ]) {
    expect(motesim("firmware", "flash", ...words, "--port", "a")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  }
});
