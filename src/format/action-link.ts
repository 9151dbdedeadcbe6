import { canonicalJson, isObject, type JsonObject } from "../core/json.ts";

/** All that a link for an action holds. Where the request goes is never in it, so a link cannot redirect a send. */
export interface ActionLink {
  readonly action: string;
  readonly input: JsonObject;
  /** The request's Idempotency-Key. A browser sends each key once. */
  readonly key: string;
}

/** A fragment is used because browsers do not send it to any server. The key is last, which shows a link that was cut. */
export function linkFragment({ action, input, key }: ActionLink): string {
  // A chat window would take * and _ for emphasis.
  const encoded = new URLSearchParams({ input: canonicalJson(input) })
    .toString()
    .replaceAll("*", "%2A")
    .replaceAll("_", "%5F");
  return `action=${action}&${encoded}&key=${key}`;
}

export function parseLinkFragment(fragment: string): ActionLink | undefined {
  const { action, input = "", key = "" } = Object.fromEntries(new URLSearchParams(fragment));
  try {
    const values: unknown = JSON.parse(input);
    return action && isObject(values) && /^[\da-f-]{36}$/.test(key) ? { action, input: values, key } : undefined;
  } catch {
    return undefined;
  }
}
