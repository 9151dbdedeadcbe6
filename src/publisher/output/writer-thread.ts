import { parentPort, workerData } from "node:worker_threads";
import { type Write, writerInto } from "./write.ts";

const { folder, batchesWaiting } = workerData as { folder: string; batchesWaiting: Int32Array };
const write = writerInto(folder);

// An error ends the thread, and reaches the build as an `error` event. The count is made negative so that the build
// does not wait for a thread that is gone.
process.on("exit", () => {
  Atomics.store(batchesWaiting, 0, -(2 ** 30));
  Atomics.notify(batchesWaiting, 0);
});

parentPort?.on("message", (batch: Write[] | null) => {
  if (!batch) return parentPort?.close();
  batch.forEach(write);
  Atomics.sub(batchesWaiting, 0, 1);
  Atomics.notify(batchesWaiting, 0);
});
