import { chownSync, renameSync, rmSync, statSync } from "node:fs";
import { Failure } from "../../core/problem.ts";
import { newSecret } from "../base/ids.ts";
import type { Database } from "../store/database.ts";
import { checkKeyLength, nextKeyFile, openExistingVault, replaceVault, writeKeyFile } from "../store/vault.ts";
import { resealAll } from "./sealed-values.ts";

export interface Keys {
  /** Without it, the key is the one in `keyFile`. */
  readonly current?: string;
  /** Without it, a key file gets a random key. */
  readonly next?: string;
  readonly keyFile: string;
}

export interface Rekeyed {
  readonly secrets: number;
  /** Where the new key is, if it was not given. */
  readonly key_file?: string;
  /** Where the former key file went. Earlier backups need it. */
  readonly old_key_file?: string;
}

function checkKeys({ current, next }: Keys): void {
  if (current === undefined && next === undefined) return;
  checkKeyLength("FOYER_NEW_SECRET_KEY", next ?? "");
  if (next === current)
    throw new Failure({
      code: "secret_key",
      message: "FOYER_NEW_SECRET_KEY is the same as FOYER_SECRET_KEY.",
      hint: "Make another with `openssl rand -base64 32`.",
    });
}

/** Encrypts every secret under a new key, in one transaction. No node may be running. */
export async function rekey(database: Database, keys: Keys): Promise<Rekeyed> {
  checkKeys(keys);
  const { current, next, keyFile } = keys;
  const newKey = next ?? newSecret("");
  const secrets = await database.transaction(async (transaction) => {
    const oldVault = await openExistingVault(transaction, database.dialect, current, keyFile);
    // The new key is on disk before anything depends on it. One that is already there is from an attempt that failed.
    if (next === undefined) {
      rmSync(nextKeyFile(keyFile), { force: true });
      writeKeyFile(nextKeyFile(keyFile), newKey);
      // Root may run this for a gateway that runs as another user.
      const { uid, gid } = statSync(keyFile);
      if (process.getuid?.() === 0) chownSync(nextKeyFile(keyFile), uid, gid);
    }
    return resealAll(transaction, oldVault, await replaceVault(transaction, newKey));
  });
  if (current !== undefined) return { secrets };
  const oldKeyFile = `${keyFile}.until-${new Date().toISOString().replace(/[-:.]/g, "")}`;
  renameSync(keyFile, oldKeyFile);
  if (next !== undefined) return { secrets, old_key_file: oldKeyFile };
  renameSync(nextKeyFile(keyFile), keyFile);
  return { secrets, key_file: keyFile, old_key_file: oldKeyFile };
}
