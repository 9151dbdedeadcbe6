import type { JsonObject } from "../../core/json.ts";
import { type Action, RESERVED_NAMES, readAction } from "../../format/action.ts";
import { MAX_ACTIONS } from "../../format/limits.ts";
import type { PageForm } from "./find.ts";
import { claimName } from "./names.ts";

/** A form of a site. It has either a `suggestion`, or a reason why it is `skipped`. */
export interface SiteForm {
  readonly files: readonly string[];
  readonly endpoint: string;
  /** An action for the config's `actions`. */
  readonly suggestion?: { readonly name: string; readonly action: JsonObject };
  readonly skipped?: string;
}

/** A backend made for forms usually answers with a redirect to a page of thanks. */
const REDIRECTS = [302, 303];

/** Netlify tells forms by their name, and takes them at any address of the site. */
function keyOf({ endpoint, input, constants, obstacle }: PageForm): string {
  const place = Object.hasOwn(constants, "form-name") ? URL.parse(endpoint)?.origin : endpoint;
  return JSON.stringify([place, input, constants, obstacle]);
}

function isSameForm(a: Action, b: Action): boolean {
  const facts = ({ endpoint, fields, constants }: Action): string =>
    JSON.stringify([endpoint, fields.map(({ name, posted_as: posted }) => posted ?? name).sort(), constants]);
  return facts(a) === facts(b);
}

function verdictOn(
  form: PageForm,
  declared: readonly Action[],
  taken: Set<string>,
): Pick<SiteForm, "suggestion" | "skipped"> {
  const { description, endpoint, input, constants, obstacle } = form;
  if (obstacle) return { skipped: obstacle };
  const hasConstants = Object.keys(constants).length > 0;
  const action = {
    description,
    endpoint,
    encoding: "form",
    success: REDIRECTS,
    ...(hasConstants && { constants }),
    input,
  };
  // The config's own rules judge it, so that what is printed can be pasted.
  const read = readAction("form", { ...action, confirm: true });
  if (Array.isArray(read))
    return {
      skipped: read
        .slice(0, 1)
        .map(({ path, message }) => `Its ${path.join(".")} ${message}`)
        .join(""),
    };
  const same = declared.find((known) => isSameForm(known, read));
  if (same) return { skipped: `It is the action ${same.name} already.` };
  if (taken.size - RESERVED_NAMES.length >= MAX_ACTIONS)
    return { skipped: `A site has at most ${MAX_ACTIONS} actions.` };
  return { suggestion: { name: claimName(form.name, taken), action } };
}

/** Lists each of a site's forms once, however many pages have it. */
export function siteForms(
  pages: readonly { readonly file: string; readonly forms?: readonly PageForm[] }[],
  declared: readonly Action[],
): SiteForm[] {
  const found = new Map<string, { form: PageForm; files: Set<string> }>();
  for (const { file, forms = [] } of pages) {
    for (const form of forms) {
      const key = keyOf(form);
      if (!found.get(key)?.files.add(file)) found.set(key, { form, files: new Set([file]) });
    }
  }
  const taken = new Set([...RESERVED_NAMES, ...declared.map(({ name }) => name)]);
  return [...found.values()].map(({ form, files }) => ({
    files: [...files],
    endpoint: form.endpoint,
    ...verdictOn(form, declared, taken),
  }));
}
