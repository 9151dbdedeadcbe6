import type { Kinds } from "../catalog/catalog.ts";
import { builtinKind } from "./builtin/kind.ts";
import { httpKind } from "./http/kind.ts";
import { inboxKind } from "./inbox/kind.ts";
import { providerKind } from "./provider/kind.ts";
import { workerKind } from "./worker/kind.ts";

/** Every kind of action. Of two platform actions with one name, that of the earlier kind is used. */
export const KINDS: Kinds = {
  http: httpKind,
  worker: workerKind,
  inbox: inboxKind,
  builtin: builtinKind,
  provider: providerKind,
};
