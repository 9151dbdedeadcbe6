import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { Failure } from "../../core/problem.ts";
import { newSecret } from "../base/ids.ts";
import { type Database, exactlyOne, one } from "./database.ts";
import { sql } from "./sql.ts";

const IV_BYTES = 12;
const TAG_BYTES = 16;
const MIN_KEY_LENGTH = 32;

/** Encrypts the secrets that the gateway must read back. Each is bound to its owner's id, so rows cannot swap them. */
export class Vault {
  readonly #key: Buffer;
  /** Every delivery opens its action's secret. A new secret has a new sealed text, so no entry goes stale. */
  readonly #opened = new LRUCache<string, { ownerId: string; secret: string }>({
    max: 1000,
    maxEntrySize: 64 * 1024,
    sizeCalculation: (_opened, sealed) => sealed.length,
  });

  constructor(secretKey: string, salt: string) {
    this.#key = scryptSync(secretKey, salt, 32);
  }

  seal(secret: string, ownerId: string): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#key, iv).setAAD(Buffer.from(ownerId));
    return Buffer.concat([iv, cipher.update(secret), cipher.final(), cipher.getAuthTag()]).toString("base64");
  }

  open(sealed: string, ownerId: string): string {
    const known = this.#opened.get(sealed);
    if (known?.ownerId === ownerId) return known.secret;
    const secret = this.#decrypt(sealed, ownerId);
    this.#opened.set(sealed, { ownerId, secret });
    return secret;
  }

  #decrypt(sealed: string, ownerId: string): string {
    const bytes = Buffer.from(sealed, "base64");
    const decipher = createDecipheriv("aes-256-gcm", this.#key, bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(ownerId)).setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  }
}

function refusal(message: string, hint: string): Failure {
  return new Failure({ code: "secret_key", message, hint });
}

function keyFromFile(file: string, isNewDatabase: boolean): string {
  if (!existsSync(file)) {
    if (!isNewDatabase)
      throw refusal(
        `FOYER_SECRET_KEY is not set, and there is no key file at ${file}.`,
        "Set the key that this database was made with, or restore the file.",
      );
    writeFileSync(file, `${newSecret("")}\n`, { mode: 0o600, flag: "wx", flush: true });
  }
  if (process.platform !== "win32" && statSync(file).mode & 0o077)
    throw refusal(`Other users can read ${file}.`, `Run: chmod 600 ${file}`);
  return readFileSync(file, "utf8").trim();
}

/** Opens the vault under the given key or, on SQLite, under a key file. It refuses any key but the database's own. */
export async function openVault(database: Database, givenKey: string | undefined, keyFile: string): Promise<Vault> {
  const stored = sql`select value from settings where name = 'vault'`;
  const isNew = !(await one(database, stored));
  // Several nodes cannot share a key file.
  const isMissing = givenKey === undefined && database.dialect === "postgres";
  const isTooShort = givenKey !== undefined && givenKey.length < MIN_KEY_LENGTH;
  if (isMissing || isTooShort) {
    throw refusal(
      `FOYER_SECRET_KEY must be set to ${MIN_KEY_LENGTH} characters or more.`,
      "Make one with `openssl rand -base64 32`, give it to every node, and keep it safe.",
    );
  }
  const key = givenKey ?? keyFromFile(keyFile, isNew);
  if (isNew) {
    const salt = newSecret("");
    const value = JSON.stringify({ salt, check: new Vault(key, salt).seal("", "check") });
    await database.query(sql`insert into settings values ('vault', ${value}) on conflict do nothing`);
  }
  const { salt, check } = JSON.parse((await exactlyOne<{ value: string }>(database, stored)).value);
  const vault = new Vault(key, salt);
  try {
    vault.open(check, "check");
  } catch {
    throw refusal(
      `${givenKey ? "FOYER_SECRET_KEY" : keyFile} is not the key that this database's secrets are encrypted under.`,
      "Start again with the original key.",
    );
  }
  return vault;
}
