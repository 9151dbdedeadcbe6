import { keyOf } from "./area.ts";
import type { Trail } from "./traps.ts";

export interface Target {
  readonly url: URL;
  /** How far it is from the first page. */
  readonly distance: number;
  /** Absent if a sitemap or the user named it, which shows that it is no trap. */
  readonly trail?: Trail;
}

/** The addresses that a pass has still to visit, nearest first. Each is handed out once. */
export class Frontier {
  readonly #byDistance: { targets: Target[]; next: number }[] = [];
  /** For each waiting address, by its key, the least distance at which it was added. */
  readonly #waiting = new Map<string, number>();
  readonly #taken = new Set<string>();

  get size(): number {
    return this.#waiting.size;
  }

  wasTaken(key: string): boolean {
    return this.#taken.has(key);
  }

  add(target: Target): void {
    const key = keyOf(target.url);
    if (this.#taken.has(key) || (this.#waiting.get(key) ?? Infinity) <= target.distance) return;
    this.#waiting.set(key, target.distance);
    const queue = this.#byDistance[target.distance] ?? { targets: [], next: 0 };
    this.#byDistance[target.distance] = queue;
    queue.targets.push(target);
  }

  take(): Target | undefined {
    for (const queue of this.#byDistance) {
      for (let target = queue?.targets[queue.next]; target; target = queue.targets[queue.next]) {
        queue.next++;
        const key = keyOf(target.url);
        if (!this.#waiting.delete(key)) continue;
        this.#taken.add(key);
        return target;
      }
    }
    return undefined;
  }
}
