import type * as z from "zod";
import type { JsonObject } from "../../core/json.ts";
import { mapSecretPlaces, variablesInText } from "../../sdk/variables.ts";
import type { configuration, SectionName } from "../../sdk/wire/configuration.ts";
import type { Caller } from "../access/callers.ts";
import { mapInBatches } from "../base/in-batches.ts";
import type { JobServices } from "../jobs/lifecycle.ts";
import { isSecret } from "../manage/hidden-secrets.ts";
import { mapReferences } from "./references.ts";
import { MANAGED_NAMES, type ManagedName, SECTIONS, withoutDefaults } from "./sections.ts";
import { readSnapshot, type Snapshot, type Stored } from "./stored.ts";

/** The name of something in a snapshot. The mark of a revoked account stays as it is. */
function nameIn(snapshot: Snapshot, section: SectionName, id: string): string {
  return snapshot[section].find((stored) => stored.id === id)?.name ?? id;
}

/** Gives a name such as `ACCOUNT_GITEA_HEADERS_AUTHORIZATION`, and adds it to those that are taken. */
function newVariable(words: string, taken: Set<string>): string {
  const base = words.toUpperCase().replace(/[^A-Z\d]+/g, "_");
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}_${number}`;
  taken.add(name);
  return name;
}

export async function exportConfiguration(
  services: JobServices,
  caller: Caller,
): Promise<z.output<typeof configuration>> {
  const snapshot = await readSnapshot(services, caller);
  const variables = new Set<string>();
  const namedPeople = new Set<string>();
  const exported = (name: ManagedName, stored: Stored): JsonObject => {
    const section = SECTIONS[name];
    const entry = mapReferences(name, withoutDefaults(section, stored.entry), (target, id) => {
      if (target === "people") namedPeople.add(id);
      return nameIn(snapshot, target, id);
    });
    return mapSecretPlaces(entry, (text, path) => {
      // Plain text that looks like a variable would be read back as one.
      if (!isSecret(text, path) && variablesInText(text).length === 0) return text;
      const field = path.replace(/^credentials\./, "");
      return `\${${newVariable(`${section.noun} ${stored.name} ${field}`, variables)}}`;
    });
  };
  const sections: Partial<Record<ManagedName, JsonObject[]>> = {};
  for (const name of MANAGED_NAMES)
    sections[name] = await mapInBatches(snapshot[name], (stored) => exported(name, stored));
  const people = snapshot.people.filter(({ id }) => namedPeople.has(id)).map(({ entry }) => entry);
  // Each entry was made from the fields of its section's shape.
  return { people, ...sections } as z.output<typeof configuration>;
}
