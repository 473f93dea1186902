/** Thrown from inside an import: the firmware misused the platform. `Motes` adds which mote, and when. */
export class Misuse extends Error {}

/** The `env` imports of a debug build. `stringAt` reads an AssemblyScript string from the running mote. */
export function debugEnvironment(stringAt: (pointer: number) => string): WebAssembly.ModuleImports {
  return {
    abort(message: number, file: number, line: number, column: number): never {
      throw new Misuse(
        `aborted at ${stringAt(file)}:${line}:${column}${message === 0 ? "" : `: ${stringAt(message)}`}`,
      );
    },
  };
}
