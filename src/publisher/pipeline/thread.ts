import { parentPort } from "node:worker_threads";
import { serveTasks } from "../threads/thread.ts";

// The entry of a build's other threads. Each task's code loads when the task is first asked for.
if (parentPort) {
  await serveTasks(parentPort, {
    document: async () => (await import("../sources/html-folder/task.ts")).documentTask,
    markdown: async () => (await import("../convert/markdown/task.ts")).markdownTask,
    searchText: async () => (await import("../convert/search-text.ts")).searchTextTask,
    termCounts: async () => (await import("../emit/agents/term-counts.ts")).termCountsTask,
  });
}
