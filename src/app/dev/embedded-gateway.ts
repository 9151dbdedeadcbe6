import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isLocalAddress } from "../../core/addresses.ts";
import { Failure, messageOf } from "../../core/problem.ts";
import { type Action, asPlainPost } from "../../format/action.ts";
import { CONFIG_FILE } from "../../format/paths.ts";
import { startGateway } from "../../gateway/gateway.ts";
import { privateFolder } from "../../publisher/output/private-folder.ts";
import { Client } from "../../sdk/client.ts";
import { pushActions } from "../push/push-actions.ts";

export interface EmbeddedGateway {
  readonly url: string;
  /** The file that holds the owner's key. */
  readonly keyFile: string;
  /** Creates the actions in this gateway, and returns them with endpoints that lead to its inbox. */
  receive(actions: readonly Action[]): Promise<Action[]>;
  signInUrl(): Promise<string>;
  stop(): Promise<void>;
}

/** A preview never sends to a deployed endpoint. An action keeps its endpoint only if that is on this machine. */
function hasLocalBackend({ endpoint }: Action): boolean {
  return isLocalAddress(endpoint) && !/^\/public\/[^/]+\/[^/]+$/.test(new URL(endpoint).pathname);
}

/** A preview's receipt leads back to the preview, and not to the deployed site. */
function forPreview(action: Action): Action {
  const pages = action.guest_pages && { ...action.guest_pages, site_url: undefined, success_url: undefined };
  return { ...asPlainPost(action), guest_pages: pages };
}

/** A gateway for one project, whose data stays in .mira/dev/ between runs. */
export async function startEmbeddedGateway(root: string, onError: (message: string) => void): Promise<EmbeddedGateway> {
  const folder = privateFolder(root, "dev");
  const keyFile = join(folder, "owner.key");
  if (!existsSync(keyFile)) writeFileSync(keyFile, `mbx_${randomBytes(24).toString("hex")}`, { mode: 0o600 });
  const apiKey = readFileSync(keyFile, "utf8").trim();
  const gateway = await startGateway({
    host: "127.0.0.1",
    port: 0,
    database: join(folder, "gateway.db"),
    adminKey: apiKey,
    allowPrivate: [],
    log: (level, event, fields) => level === "error" && onError(`${event} ${JSON.stringify(fields)}`),
    onOwnerKey: () => {},
  });
  const client = new Client({ url: gateway.url, apiKey });
  let pushed = { declared: "[]", urls: new Map<string, string>() };
  const receive: EmbeddedGateway["receive"] = async (actions) => {
    const ours = actions.filter((action) => !hasLocalBackend(action)).map(forPreview);
    const declared = JSON.stringify(ours);
    if (declared !== pushed.declared) {
      const results = await pushActions(client, ours, { force: true }).catch((error) => {
        const message = `The preview's gateway refused the actions: ${messageOf(error)}`;
        throw new Failure({ code: "push_failed", file: CONFIG_FILE, message, hint: "Correct that, and save again." });
      });
      pushed = { declared, urls: new Map(results.map(({ name, publicUrl }) => [name, publicUrl])) };
    }
    return actions.map((action) => {
      const endpoint = pushed.urls.get(action.name);
      return endpoint ? { ...asPlainPost(action), endpoint } : action;
    });
  };
  return { url: gateway.url, keyFile, receive, signInUrl: () => gateway.signInUrl(apiKey), stop: gateway.stop };
}
