import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { Failure } from "../../core/problem.ts";
import { newSecret } from "../base/ids.ts";
import { type Database, one, type Queries } from "./database.ts";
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

export function keyFileOf(databaseFile: string): string {
  return `${databaseFile}.key`;
}

/** Where a new key waits until the database has been encrypted under it. */
export function nextKeyFile(keyFile: string): string {
  return `${keyFile}.new`;
}

export function writeKeyFile(file: string, key: string): void {
  writeFileSync(file, `${key}\n`, { mode: 0o600, flag: "wx", flush: true });
}

export function checkKeyLength(variable: string, key: string): void {
  if (key.length >= MIN_KEY_LENGTH) return;
  throw refusal(
    `${variable} must be set to ${MIN_KEY_LENGTH} characters or more.`,
    "Make one with `openssl rand -base64 32`, give it to every node, and keep it safe.",
  );
}

/** A change of key that was cut off after its commit leaves the right key under the wrong name. */
function hintAfterRekey(keyFile: string): string | undefined {
  const next = nextKeyFile(keyFile);
  return existsSync(next)
    ? `A change of key was cut off. Keep a copy of any old key file, and run: mv ${next} ${keyFile}`
    : undefined;
}

function keyFromFile(file: string): string {
  if (!existsSync(file))
    throw refusal(
      `FOYER_SECRET_KEY is not set, and there is no key file at ${file}.`,
      hintAfterRekey(file) ?? "Set the key that this database was made with, or restore the file.",
    );
  if (process.platform !== "win32" && statSync(file).mode & 0o077)
    throw refusal(`Other users can read ${file}.`, `Run: chmod 600 ${file}`);
  return readFileSync(file, "utf8").trim();
}

function keyFor(dialect: Database["dialect"], givenKey: string | undefined, keyFile: string): string {
  // Several nodes cannot share a key file.
  if (givenKey === undefined && dialect === "sqlite") return keyFromFile(keyFile);
  const key = givenKey ?? "";
  checkKeyLength("FOYER_SECRET_KEY", key);
  return key;
}

/** What the database keeps about its key. */
interface VaultRecord {
  readonly salt: string;
  /** An empty secret, which only the right key opens. */
  readonly check: string;
}

async function readRecord(queries: Queries): Promise<VaultRecord | undefined> {
  const stored = await one<{ value: string }>(queries, sql`select value from settings where name = 'vault'`);
  return stored && JSON.parse(stored.value);
}

function newVault(key: string): { vault: Vault; record: string } {
  const salt = newSecret("");
  const vault = new Vault(key, salt);
  return { vault, record: JSON.stringify({ salt, check: vault.seal("", "check") } satisfies VaultRecord) };
}

function fits(vault: Vault, { check }: VaultRecord): boolean {
  try {
    vault.open(check, "check");
    return true;
  } catch {
    return false;
  }
}

/** Opens the vault under the given key or, on SQLite, under a key file. It refuses any key but the database's own. */
export async function openExistingVault(
  queries: Queries,
  dialect: Database["dialect"],
  givenKey: string | undefined,
  keyFile: string,
): Promise<Vault> {
  const record = await readRecord(queries);
  if (!record)
    throw refusal("The database has no secret key yet.", "It gets one when `foyer serve` first starts on it.");
  const vault = new Vault(keyFor(dialect, givenKey, keyFile), record.salt);
  if (fits(vault, record)) return vault;
  throw refusal(
    `${givenKey ? "FOYER_SECRET_KEY" : keyFile} is not the key that this database's secrets are encrypted under.`,
    hintAfterRekey(keyFile) ?? "Give the database's own key. For a backup, that is the one in use when it was made.",
  );
}

/** The same, but a new database takes the given key, or gets a key file. */
export async function openVault(database: Database, givenKey: string | undefined, keyFile: string): Promise<Vault> {
  const { dialect } = database;
  if (!(await readRecord(database))) {
    if (givenKey === undefined && dialect === "sqlite" && !existsSync(keyFile)) writeKeyFile(keyFile, newSecret(""));
    const { vault, record } = newVault(keyFor(dialect, givenKey, keyFile));
    // Another node may be starting too.
    const insert = sql`insert into settings values ('vault', ${record}) on conflict do nothing returning name`;
    if (await one(database, insert)) return vault;
  }
  return openExistingVault(database, dialect, givenKey, keyFile);
}

/** Gives the database a new key. The same transaction must seal every secret again, with the vault that this returns. */
export async function replaceVault(transaction: Queries, key: string): Promise<Vault> {
  const { vault, record } = newVault(key);
  await transaction.query(sql`update settings set value = ${record} where name = 'vault'`);
  return vault;
}

export async function hasKeyChanged(queries: Queries, vault: Vault): Promise<boolean> {
  const record = await readRecord(queries);
  return record !== undefined && !fits(vault, record);
}
