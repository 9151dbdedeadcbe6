import type { Emitter } from "../common/emitter.ts";

/** Copies the pictures, videos and other files that pages refer to. */
export const assetsEmitter: Emitter = {
  audience: "visitors",
  emit({ visitors }, output): void {
    for (const [path, copyOf] of visitors.assets ?? []) output({ path, copyOf });
  },
};
