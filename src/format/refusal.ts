import { valueAt } from "../core/json.ts";

/** Whether an answer says that nothing was done. `outcome` is its Foyer-Outcome header. A 5xx can never be so sure. */
export function isRefusal(status: number, outcome: string | null | undefined): boolean {
  return status >= 400 && status < 500 && outcome?.trim().toLowerCase() === "refused";
}

/** The sentence for a person in a refusal's body, or else the whole body. */
export function reasonIn(reply: string): string {
  try {
    const message = valueAt(JSON.parse(reply), "error.message");
    return typeof message === "string" ? message : reply;
  } catch {
    return reply;
  }
}
