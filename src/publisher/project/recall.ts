import { Failure } from "../../core/problem.ts";
import type { BuildMemory } from "../memory.ts";
import type { Asset } from "./assets.ts";
import type { LinkContext } from "./resolver.ts";

/** Recalls a rendering for as long as its inputs are the same, and so is each picture or file that it looked for. */
export function recallRendering<Context extends LinkContext, T>(
  memory: BuildMemory,
  key: string,
  inputs: readonly unknown[],
  context: Context,
  render: (context: Context) => T,
): T {
  const lookUp = (file: string): Asset | Failure | undefined => {
    try {
      return context.assets.find(file);
    } catch (error) {
      if (error instanceof Failure) return error;
      throw error;
    }
  };
  const make = (): { value: T; sought: Map<string, unknown> } => {
    const sought = new Map<string, unknown>();
    const find = (file: string): Asset | undefined => {
      const found = lookUp(file);
      sought.set(file, found);
      if (found instanceof Failure) throw found;
      return found;
    };
    return { value: render({ ...context, assets: { find } }), sought };
  };
  return memory.recall(key, inputs, make, ({ sought }) => [...sought].every(([file, found]) => lookUp(file) === found))
    .value;
}
