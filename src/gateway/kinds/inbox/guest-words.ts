import { labelOf } from "../../../core/fields/form.ts";
import { type Field, valueType } from "../../../core/fields/types.ts";
import { ENGLISH, type GuestPages, type GuestStrings, PLACEHOLDER, type StringKey } from "../../../core/guest-pages.ts";
import { childOf, isList, type Json } from "../../../core/json.ts";
import { plainText } from "../../base/plain-text.ts";
import type { ActionRow } from "../../catalog/custom-action.ts";
import { fromJson } from "../../store/rows.ts";
import { FRENCH } from "./languages/french.ts";
import { GERMAN } from "./languages/german.ts";
import { PORTUGUESE } from "./languages/portuguese.ts";
import { SPANISH } from "./languages/spanish.ts";

const LANGUAGES = new Map<string, GuestStrings>([
  ["en", ENGLISH],
  ["de", GERMAN],
  ["fr", FRENCH],
  ["es", SPANISH],
  ["pt", PORTUGUESE],
]);

/** A site's `lang` can be any text, and one that is no language tag counts as English. */
function localeOf(lang = "en"): Intl.Locale {
  try {
    return new Intl.Locale(lang.replaceAll("_", "-"));
  } catch {
    return new Intl.Locale("en");
  }
}

/** An action's words for its guests, in its site's language. With no action, they are in the browser's. */
export class GuestWords {
  readonly pages: GuestPages;
  /** The language that the words are really in. */
  readonly lang: string;
  readonly title: string | undefined;
  readonly #strings: GuestStrings;

  constructor(action: ActionRow | undefined, browserLang?: string) {
    this.pages = fromJson(action?.guest_pages ?? null) ?? {};
    const locale = localeOf(action ? this.pages.lang : browserLang);
    const shipped = LANGUAGES.get(locale.language);
    this.lang = shipped || this.pages.strings ? locale.baseName : "en";
    this.#strings = { ...(shipped ?? ENGLISH), ...this.pages.strings };
    // An action's name is usually English, so it makes no title in another language.
    const nameAsTitle = action && locale.language === "en" ? labelOf(action.name) : undefined;
    this.title = this.pages.title ?? action?.title ?? nameAsTitle;
  }

  say(key: StringKey, values: Readonly<Record<string, string | number>> = {}): string {
    return this.#strings[key].replace(PLACEHOLDER, (_placeholder, name) => String(values[name]));
  }

  label(name: string): string {
    return String(childOf(this.pages.labels, name) ?? labelOf(name));
  }

  /** A value as the guest would write it. */
  value(field: Field | undefined, value: Json | undefined): string {
    if (typeof value === "boolean") return this.say(value ? "yes" : "no");
    if (isList(value) && value.every((item) => typeof item !== "object")) return value.join(", ");
    if (field?.type === "date" && valueType("date").accepts(value ?? null))
      return new Date(String(value)).toLocaleDateString(this.lang, { dateStyle: "full", timeZone: "UTC" });
    return field?.type === "datetime" ? plainText(value).replace("T", " ") : plainText(value);
  }

  /** Joins alternatives, as in "Friday or Saturday". */
  anyOf(items: readonly string[]): string {
    return new Intl.ListFormat(this.lang, { type: "disjunction" }).format(items);
  }
}
