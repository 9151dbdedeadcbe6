import { Worker } from "node:worker_threads";
import { packageFile } from "../../core/package-file.ts";
import type { Output } from "../site/output-file.ts";
import { type Write, writerInto } from "./write.ts";

/** A batch is measured in characters, plus FILE_COST for each file. A site that fills no batch starts no thread. */
const BATCH_SIZE = 500_000;
const FILE_COST = 4000;
/** At this many batches the build waits for the disk, so that they do not fill the memory. */
const MAX_BATCHES_WAITING = 40;

/** Writes files into a folder on a second thread, while the build goes on. */
export class FolderWriter {
  readonly #folder: string;
  readonly #batchesWaiting = new Int32Array(new SharedArrayBuffer(4));
  #batch: Write[] = [];
  #size = 0;
  #thread: { worker: Worker; ended: Promise<unknown> } | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  readonly add: Output = (file) => {
    if (!("parts" in file)) return this.#queue(file);
    const { path } = file;
    let text = "";
    this.#queue({ path, text });
    for (const part of file.parts) {
      text += part;
      if (text.length < BATCH_SIZE) continue;
      this.#queue({ path, text, append: true });
      text = "";
    }
    this.#queue({ path, text, append: true });
  };

  /** Resolves when everything is written, or rejects with the first error. */
  async finish(): Promise<void> {
    if (!this.#thread) return this.#batch.forEach(writerInto(this.#folder));
    this.#send();
    this.#thread.worker.postMessage(null);
    const error = await this.#thread.ended;
    if (error) throw error;
  }

  /** Resolves when nothing more will be written. */
  async abandon(): Promise<void> {
    await this.#thread?.worker.terminate();
  }

  #queue(write: Write): void {
    this.#batch.push(write);
    this.#size += FILE_COST + ("text" in write ? write.text.length : 0);
    if (this.#size >= BATCH_SIZE) this.#send();
  }

  #send(): void {
    const batchesWaiting = this.#batchesWaiting;
    this.#thread ??= this.#startThread();
    this.#thread.worker.postMessage(this.#batch);
    this.#batch = [];
    this.#size = 0;
    const waiting = Atomics.add(batchesWaiting, 0, 1) + 1;
    if (waiting > MAX_BATCHES_WAITING) Atomics.wait(batchesWaiting, 0, waiting, 1000);
  }

  #startThread(): { worker: Worker; ended: Promise<unknown> } {
    const workerData = { folder: this.#folder, batchesWaiting: this.#batchesWaiting };

    // The program's own flags, such as --input-type, may not suit a thread.
    const worker = new Worker(packageFile("publisher/output/writer-thread.js"), {
      workerData,
      execArgv: [],
    });
    return { worker, ended: new Promise((resolve) => worker.once("error", resolve).once("exit", resolve)) };
  }
}
