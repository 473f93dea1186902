import type { SerialPort } from "serialport";
import { InputError } from "../kernel/errors.js";

export const DEFAULT_BAUD = 115_200;

/** Opens a serial device in raw mode. `options` go to the library. */
export async function openPort(path: string, baudRate: number, options: object = {}): Promise<SerialPort> {
  const { SerialPort } = await import("serialport");
  return new Promise((resolve, reject) => {
    const port = new SerialPort({ path, baudRate, ...options }, (error) => {
      if (error === null) resolve(port);
      else reject(new InputError(`cannot open ${path} as a serial port: ${error.message.replace(/^Error:? /, "")}`));
    });
  });
}
