import { fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";

/** A gateway that still has a call in flight takes longer to stop than a new process does to start. */
const STOP_WITHIN_MS = 400;

const idleProcesses = [];

/**
 * One run of the built command, in a process that has run it before, since loading it takes longer than most tests' work.
 * It stands in for a `ChildProcess`. A process that a test signals is never used again.
 */
export class WarmCommand extends EventEmitter {
  stdout = new PassThrough();
  stderr = new PassThrough();
  pid: number;
  #process;
  #mayBeReused: boolean;
  #code = null;
  #hasEnded = false;

  constructor(file, args, { cwd, env }) {
    super();
    this.#process =
      idleProcesses.pop() ??
      fork(new URL("warm-process.js", import.meta.url), { execArgv: [], stdio: ["ignore", "ignore", 2, "ipc"] });
    this.pid = this.#process.pid;
    // A gateway that has stopped still holds its SQLite file, which the rest of its test may need.
    this.#mayBeReused = args[0] !== "serve";
    this.#process.on("message", (message) => this.#receive(message));
    this.#process.on("close", (code, signal) =>
      this.#code === null ? this.#end(code, signal) : this.#end(this.#code),
    );
    this.#process.send({ command: pathToFileURL(file).href, args, cwd, env });
  }

  kill(signal) {
    this.#mayBeReused = false;
    return !this.#hasEnded && this.#process.kill(signal);
  }

  /** Stops a gateway whose test is over, and keeps its process if that is quick. */
  async retire() {
    if (!this.kill("SIGTERM")) return;
    this.#mayBeReused = true;
    const lastResort = setTimeout(() => this.kill("SIGKILL"), STOP_WITHIN_MS);
    await once(this, "close");
    clearTimeout(lastResort);
  }

  #receive({ stream, text, code }) {
    if (stream) this[stream].write(text);
    else if (this.#mayBeReused) {
      this.#end(code);
      idleProcesses.push(this.#process);
    } else {
      this.#code = code;
      this.#process.kill("SIGKILL");
    }
  }

  #end(code, signal = null) {
    this.#hasEnded = true;
    this.#process.removeAllListeners("message").removeAllListeners("close");
    this.stdout.end();
    this.stderr.end();
    setImmediate(() => this.emit("close", code, signal));
  }
}
