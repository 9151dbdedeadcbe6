import type { Document } from "domhandler";
import type { JsonObject } from "../../core/json.ts";
import { descendants } from "../html/tree.ts";
import { defaultButton, type FormParts, formParts, isNetlifyForm, pageParts } from "./controls.ts";
import { fieldsOf } from "./fields.ts";
import { buttonLabel, formTitle } from "./labels.ts";
import { snakeCase } from "./names.ts";
import { obstacleOf } from "./obstacles.ts";

/** A form that posts, as plain data. */
export interface PageForm {
  /** A name for its action, which other forms may want too. */
  readonly name: string;
  readonly description: string;
  /** Only a path, if it is on a site whose address is unknown. */
  readonly endpoint: string;
  readonly input: JsonObject;
  readonly constants: Readonly<Record<string, string>>;
  /** Why it should not be an action. */
  readonly obstacle?: string;
}

export interface PageAddress {
  readonly url: URL;
  /** What relative addresses are resolved against. */
  readonly base: URL;
  /** False if the origin of `url` is only a placeholder. */
  readonly isKnown: boolean;
}

const MAX_FORMS_OF_PAGE = 100;
const SAYS_NOTHING = /^(?:submit|send|go|ok|form|index)?$/;

function isPost(parts: FormParts): boolean {
  const method = defaultButton(parts)?.attribs.formmethod ?? parts.form.attribs.method;
  return method === undefined ? isNetlifyForm(parts.form) : method.toLowerCase() === "post";
}

function readForm(parts: FormParts, page: PageAddress): PageForm {
  const { attribs } = parts.form;
  const written = (defaultButton(parts)?.attribs.formaction ?? attribs.action ?? "").trim();
  const parsed = written ? URL.parse(written, page.base.href) : new URL(page.url);
  const url = parsed ?? new URL(page.url);
  url.hash = "";
  const isOnSite = url.origin === page.url.origin;
  const needsAddress = isOnSite && !page.isKnown;
  const obstacle = parsed
    ? obstacleOf(parts, { url, isOnSite, isOwnPage: url.pathname === page.url.pathname })
    : "Its action is not an address.";

  const button = buttonLabel(parts);
  const title = formTitle(parts);
  const names = [attribs.name, button, title, attribs.id].map((text) => snakeCase(text ?? ""));
  return {
    name: names.find((name) => !SAYS_NOTHING.test(name)) ?? "send_form",
    description: `Sends the site's form${title && ` “${title}”`}${button && `, as its “${button}” button does`}.`,
    endpoint: needsAddress ? url.pathname + url.search : url.href,
    ...fieldsOf(parts),
    obstacle: obstacle ?? (needsAddress ? "The site's address is unknown. Give it with --url." : undefined),
  };
}

/** Reads the forms that post. The page must not have been changed yet. */
export function findForms(document: Document, address: PageAddress): PageForm[] {
  const elements = descendants(document, ({ name }) => name !== "template");
  const forms = elements.filter(
    (element) =>
      element.name === "form" && (element.attribs.method?.toLowerCase() === "post" || isNetlifyForm(element)),
  );
  if (forms.length === 0) return [];
  const page = pageParts(elements);
  const posting = forms
    .slice(0, MAX_FORMS_OF_PAGE)
    .map((form) => formParts(form, page))
    .filter(isPost);
  return posting.map((parts) => readForm(parts, address));
}
