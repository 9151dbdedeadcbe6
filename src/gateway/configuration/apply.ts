import { isDeepStrictEqual } from "node:util";
import type * as z from "zod";
import { childOf, type JsonObject } from "../../core/json.ts";
import { mention } from "../../core/text.ts";
import type * as wire from "../../sdk/wire/configuration.ts";
import type { Caller } from "../access/callers.ts";
import { createPrincipal, updatePrincipal } from "../access/principals.ts";
import { ANNOUNCEMENTS } from "../base/announcements.ts";
import { ApiError, badField, conflict } from "../base/errors.ts";
import { newId } from "../base/ids.ts";
import { validateField } from "../base/validation.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import { providerOf } from "../kinds/provider/accounts.ts";
import { type Connection, connectionColumns, renameAccount } from "../manage/accounts.ts";
import { atomically } from "../manage/atomically.ts";
import { auditWrite } from "../manage/audit.ts";
import { sql } from "../store/sql.ts";
import { changedFields, describeDifference } from "./difference.ts";
import { mapReferences } from "./references.ts";
import { checkSecretsStay, fillVariables } from "./secrets.ts";
import { emptyValueOf, MANAGED_NAMES, type ManagedName, SECTIONS, type Writer, withoutDefaults } from "./sections.ts";
import { readSnapshot, type Snapshot, type Stored } from "./stored.ts";

type File = z.output<typeof wire.applyRequest>;
type Options = z.output<typeof wire.applyQuery>;

/** One entry of the file, with its variables filled in. It still has names in place of ids. */
interface Wanted {
  readonly section: ManagedName;
  readonly index: number;
  readonly name: string;
  readonly entry: JsonObject;
  readonly stored?: Stored;
  readonly connection?: Connection;
}

/** Accounts go before agents, since an agent takes its own with it. Roles go after all the writes. */
const PRUNED_FIRST: readonly ManagedName[] = ["policies", "actions", "accounts", "agents"];

/** Thrown to roll back a dry run. */
class DryRunOver extends Error {}

/** Makes a refusal say which entry it is about. */
async function about<T>(path: string, name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const inner = error.details?.field;
    const field = inner ? `${path}.${inner}` : path;
    throw new ApiError(error.status, error.code, `${path} (${mention(name)}): ${error.message}`, {
      ...error.details,
      field,
    });
  }
}

function checkNamesDiffer(section: wire.SectionName, given: readonly { name: string }[] = []): void {
  const seen = new Set<string>();
  for (const [index, { name }] of given.entries()) {
    if (seen.has(name)) throw badField(`${section}.${index}.name`, `is ${mention(name)}, as an earlier entry's is.`);
    seen.add(name);
  }
}

/** Fills in an entry's secrets. An account's service is asked for its tools here, since no transaction is open yet. */
async function prepare(services: JobServices, variables: ReadonlyMap<string, string>, wanted: Wanted): Promise<Wanted> {
  const { stored } = wanted;
  const filled = fillVariables(wanted.entry, variables, stored?.entry);
  if (
    childOf(filled.entry.owner, "kind") === "person" &&
    (wanted.section === "accounts" || !childOf(filled.entry.owner, "id"))
  )
    throw badField(
      "owner",
      "must be the same for whoever applies the file: a named person for an action, and no person for an account.",
    );
  if (wanted.section !== "accounts") return { ...wanted, entry: filled.entry };
  const provider = providerOf(String(filled.entry.provider));
  if (stored && stored.entry.provider !== filled.entry.provider) throw cannotChange("provider");
  const credentials = validateField(provider.credentials, filled.entry.credentials ?? {}, "credentials") as JsonObject;
  checkSecretsStay(filled, credentials, stored?.entry.credentials);
  const entry = { ...filled.entry, prefix: filled.entry.prefix ?? provider.fixed?.prefix, credentials };
  if (stored && !changedFields(stored.entry, entry).includes("credentials")) return { ...wanted, entry };
  const id = stored?.id ?? newId("acct");
  const columns = await connectionColumns(services, { id, prefix: String(entry.prefix ?? "") }, provider, credentials);
  return { ...wanted, entry, connection: { id, columns } };
}

function cannotChange(field: string): ApiError {
  return badField(field, "cannot be changed. Delete the old one first, or give the new one another name.");
}

/** The writes of one apply, inside its transaction. */
class Application {
  readonly changes: wire.Change[] = [];
  readonly #services: JobServices;
  readonly #caller: Caller;
  readonly #snapshot: Snapshot;
  /** The ids that names stand for, by section and name. */
  readonly #ids = new Map<string, string>();
  /** The reverse, which keeps the names of what was pruned. */
  readonly #names = new Map<string, string>();

  constructor(services: JobServices, caller: Caller, snapshot: Snapshot) {
    this.#services = services;
    this.#caller = caller;
    this.#snapshot = snapshot;
    for (const [section, things] of Object.entries(snapshot)) {
      for (const { id, name } of things) this.#remember(section, name, id);
    }
  }

  async run(file: File, wanted: readonly Wanted[], prune: boolean): Promise<void> {
    for (const section of prune ? PRUNED_FIRST : []) await this.#prune(section, file);
    if (this.changes.some(({ section }) => section === "accounts")) await this.#keepAccountNumbers();
    const inactiveIds = await this.#addPeople(file.people ?? []);
    // An account can belong to an agent that is pinned to it, so new agents get their ids before any account is made.
    for (const { section, index, name, stored } of wanted) {
      if (section !== "agents" || stored) continue;
      const { id } = await about(`agents.${index}`, name, () => SECTIONS.agents.create(this.#writer(), { name }));
      this.#remember(section, name, id);
    }
    for (const one of wanted) await about(`${one.section}.${one.index}`, one.name, () => this.#write(one));
    // A rule can name only active people, and a role can go only once no rule names it.
    for (const id of inactiveIds)
      await updatePrincipal(this.#services.database, this.#caller, id, { state: "disabled" });
    if (prune) await this.#prune("roles", file);
  }

  #remember(section: string, name: string, id: string): void {
    this.#ids.set(`${section} ${name}`, id);
    this.#names.set(id, name);
  }

  /** Each change has a caller of its own, and so an audit event of its own. */
  #writer(connection?: Connection): Writer {
    return { services: this.#services, caller: { ...this.#caller }, connection };
  }

  async #record(
    { caller }: Writer,
    noun: string,
    subjectId: string,
    change: wire.Change,
    fields: JsonObject = {},
  ): Promise<void> {
    this.changes.push(change);
    const type = `${noun}.${change.change}`;
    await auditWrite(this.#services.database, caller, { type, subjectId, fields: { name: change.name, ...fields } });
  }

  /** Returns the ids of the new people who are to be disabled. */
  async #addPeople(people: NonNullable<File["people"]>): Promise<string[]> {
    const inactiveIds: string[] = [];
    for (const { name, inactive } of people) {
      if (this.#ids.has(`people ${name}`)) continue;
      const writer = this.#writer();
      const { id } = await createPrincipal(this.#services.database, writer.caller, { name, kind: "human" });
      this.#remember("people", name, id);
      if (inactive) inactiveIds.push(id);
      await this.#record(writer, "principal", id, { section: "people", name, change: "created", fields: [] });
    }
    return inactiveIds;
  }

  /** A section that the file lacks is left alone. */
  async #prune(section: ManagedName, file: File): Promise<void> {
    const kept = file[section]?.map(({ name }) => name);
    const { noun, delete: remove } = SECTIONS[section];
    for (const stored of this.#snapshot[section]) {
      if (!kept || kept.includes(stored.name)) continue;
      const { id, name } = stored;
      const writer = this.#writer();
      await about(section, name, () => {
        this.#checkOwnsNoAccount(id);
        return remove(writer, stored);
      });
      this.#ids.delete(`${section} ${name}`);
      await this.#record(writer, noun, id, { section, name, change: "deleted", fields: [] });
    }
  }

  /** Once its namesake is pruned, "CRM (2)" would be read as "CRM", and the next apply would prune it too. */
  async #keepAccountNumbers(): Promise<void> {
    for (const { id, name } of this.#snapshot.accounts) {
      if (!(await renameAccount(this.#services.database, id, name))) continue;
      const fields = describeDifference({}, { name });
      await this.#record(this.#writer(), "account", id, { section: "accounts", name, change: "changed", fields });
    }
  }

  #checkOwnsNoAccount(id: string): void {
    const owned = this.#snapshot.accounts.find(
      ({ name, entry }) => childOf(entry.owner, "id") === id && this.#ids.has(`accounts ${name}`),
    );
    if (owned) throw conflict(`Its account ${mention(owned.name)} would go with it. Prune both, or keep both.`);
  }

  async #write({ section: sectionName, name, entry, stored, connection }: Wanted): Promise<void> {
    const section = SECTIONS[sectionName];
    const writer = this.#writer(connection);
    // A name that is not known stays as it is, and the write's own checks then refuse it.
    const withIds = mapReferences(sectionName, entry, (target, given) => this.#ids.get(`${target} ${given}`) ?? given);
    const after = withoutDefaults(section, withIds);
    const before = stored ? withoutDefaults(section, stored.entry) : { name };
    const fields = changedFields(before, after);
    if (stored && fields.length === 0) return;
    const withNames = (side: JsonObject): JsonObject =>
      mapReferences(sectionName, side, (_target, id) => this.#names.get(id) ?? id);
    const change = { section: sectionName, name, fields: describeDifference(withNames(before), withNames(after)) };

    const id = this.#ids.get(`${sectionName} ${name}`);
    if (id === undefined) {
      const created = await section.create(writer, after);
      this.#remember(sectionName, name, created.id);
      return this.#record(
        writer,
        section.noun,
        created.id,
        { ...change, change: "created", secrets: secretsIn(created) },
        after,
      );
    }
    const fixed = fields.find((field) => !Object.hasOwn(section.changeable, field));
    if (fixed) throw cannotChange(fixed);
    const changes = Object.fromEntries(
      fields.map((field) => [field, childOf(after, field) ?? emptyValueOf(section, field)]),
    );
    const required = fields.find((field) => changes[field] === undefined);
    if (required) throw badField(required, "is required.");
    await section.update(writer, { id, name, entry: before }, changes);
    return this.#record(writer, section.noun, id, { ...change, change: stored ? "changed" : "created" }, changes);
  }
}

function secretsIn(created: object): wire.Change["secrets"] {
  const secrets = Object.entries(created).filter(([field, value]) => field.endsWith("_secret") && value);
  return secrets.length > 0 ? Object.fromEntries(secrets) : undefined;
}

/** Takes turns with other applies, and refuses a plan that was made before someone else's change. */
async function checkStillAsRead(scoped: JobServices, caller: Caller, snapshot: Snapshot): Promise<void> {
  await scoped.database.query(sql`update organizations set name = name where id = ${caller.orgId}`);
  if (!isDeepStrictEqual(await readSnapshot(scoped, caller), snapshot))
    throw conflict("The gateway was changed while the file was being checked, so nothing was applied. Try again.");
}

/** Makes the gateway match a file, in one transaction. A dry run does the same work, and then rolls it back. */
export async function applyConfiguration(
  services: JobServices,
  caller: Caller,
  file: File,
  options: Options,
): Promise<wire.Applied> {
  for (const section of ["people", ...MANAGED_NAMES] as const) checkNamesDiffer(section, file[section]);
  const snapshot = await readSnapshot(services, caller);
  const variables = new Map(Object.entries(file.variables));
  const wanted: Wanted[] = [];
  for (const section of MANAGED_NAMES) {
    for (const [index, entry] of (file[section] ?? []).entries()) {
      const { name } = entry;
      const given = { section, index, name, entry, stored: snapshot[section].find((thing) => thing.name === name) };
      wanted.push(await about(`${section}.${index}`, name, () => prepare(services, variables, given)));
    }
  }
  let changes: wire.Change[] = [];
  // A dry run must not log the end of jobs that go on waiting.
  const log = options.dry_run ? (): void => {} : services.log;
  try {
    await atomically({ ...services, log }, async (scoped) => {
      await checkStillAsRead(scoped, caller, snapshot);
      const application = new Application(scoped, caller, snapshot);
      await application.run(file, wanted, options.prune);
      changes = application.changes;
      if (options.dry_run) throw new DryRunOver();
      scoped.database.announce(ANNOUNCEMENTS.recheckWorkers);
    });
  } catch (error) {
    if (!(error instanceof DryRunOver)) throw error;
    return { dry_run: true, changes: changes.map((change) => ({ ...change, secrets: undefined })) };
  }
  return { dry_run: false, changes };
}
