import type { JobServices } from "../../jobs/lifecycle.ts";
import type { Pipeline } from "../../jobs/pipeline.ts";
import type { ClientAddresses } from "./client-addresses.ts";

/** What every request handler is handed. */
export interface Gateway extends JobServices {
  readonly pipeline: Pipeline;
  readonly clients: ClientAddresses;
}
