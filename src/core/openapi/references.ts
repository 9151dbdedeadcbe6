import { childOf, isList, isObject, type Json, type JsonObject } from "../json.ts";

/** Says which document an address in the document `from` means, or nothing if it must not be read. */
export type Locate = (address: string, from: string) => string | undefined;

const MAX_HOPS = 32;

export function referenceOf(value: Json | undefined): string | undefined {
  return isObject(value) && typeof value.$ref === "string" ? value.$ref : undefined;
}

function decodeStep(step: string): string {
  const unescaped = step.replaceAll("~1", "/").replaceAll("~0", "~");
  try {
    return decodeURIComponent(unescaped);
  } catch {
    return unescaped;
  }
}

/** The last step of a reference, such as `Pet` for `#/components/schemas/Pet` or `models/Pet.yaml`. */
export function nameOfReference(reference: string): string {
  const last = reference.replace(/#\/?$/, "").split(/[/#]/).at(-1) ?? "";
  return decodeStep(last).replace(/\.(?:json|ya?ml)$/i, "");
}

/** Follows `$ref`s among documents that are already loaded. It reads no file and no address itself. */
export class References {
  /** The documents that are referred to and have not been added. */
  readonly wanted = new Set<string>();
  /** The references that were followed and led nowhere, as they were written. */
  readonly unresolved = new Set<string>();
  readonly #documents = new Map<string, Json | undefined>();
  /** The document that each reference points into. */
  readonly #targets = new WeakMap<JsonObject, string>();
  readonly #locate: Locate;

  constructor(locate: Locate = () => undefined) {
    this.#locate = locate;
  }

  add(name: string, document: Json | undefined): void {
    this.#documents.set(name, document);
    this.wanted.delete(name);
    const pending = [document];
    for (const value of pending) {
      if (!isObject(value) && !isList(value)) continue;
      for (const child of Object.values(value)) if (typeof child === "object") pending.push(child);
      const address = referenceOf(value)?.split("#", 1)[0];
      if (address === undefined || !isObject(value)) continue;
      const target = address ? this.#locate(address, name) : name;
      if (target === undefined) continue;
      this.#targets.set(value, target);
      if (!this.#documents.has(target)) this.wanted.add(target);
    }
  }

  /** Returns what one reference points at, which may be another. */
  target(value: JsonObject): Json | undefined {
    const reference = referenceOf(value) ?? "";
    const name = this.#targets.get(value);
    const [anchor, ...steps] = reference.replace(/^[^#]*#?/, "").split("/");
    let found = name === undefined || anchor ? undefined : this.#documents.get(name);
    for (const step of steps) found = step ? childOf(found, decodeStep(step)) : found;
    if (found === undefined) this.unresolved.add(reference);
    return found;
  }

  /** Returns the object that a value is or refers to. Keys beside a `$ref` override those of its target. */
  resolve(value: Json | undefined): JsonObject {
    let resolved = isObject(value) ? value : {};
    let beside: JsonObject | undefined;
    for (let hops = 0; referenceOf(resolved) !== undefined && hops < MAX_HOPS; hops++) {
      const { $ref: _, ...others } = resolved;
      if (Object.keys(others).length > 0) beside = { ...others, ...beside };
      const target = this.target(resolved);
      resolved = isObject(target) ? target : {};
    }
    return beside ? { ...resolved, ...beside } : resolved;
  }
}
