import type { Action } from "./action.ts";

// The fixed paths below an endpoint. They are built from the declared endpoint alone, so none can leave its origin.

function below({ endpoint }: Action, path: string): URL {
  const { origin, pathname } = new URL(endpoint);
  return new URL(`${origin}${pathname.replace(/\/$/, "")}/${path}`);
}

export function availabilityUrl(action: Action): URL {
  return below(action, "availability");
}

/** Whether the endpoint has the shape of a gateway's inbox, whose replies have a `status_url`. */
export function givesStatusUrl({ endpoint }: Action): boolean {
  return /\/public\/[^/]+\/[^/]+$/.test(new URL(endpoint).pathname);
}

/** Whether an address is, to the letter, that of a request which was sent through this action. */
export function isStatusUrlOf(action: Action, address: string): boolean {
  const { href } = below(action, "requests/");
  return address.startsWith(href) && /^[\w-]{16,64}$/.test(address.slice(href.length));
}
