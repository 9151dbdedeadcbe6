import { type Field, isListType } from "../../../core/fields/types.ts";

// People type one value in many ways, and sites write one form in many ways. This brings each to its one spelling.
// Text that could mean two things is left as it is, for the check to refuse.

const TICKED = /^(?:true|on|yes|1)$/i;
const UNTICKED = /^(?:false|off|no|0)$/i;
const CLOCK = /^(\d{1,2})(?:(?:[:.]|\s?h\s?)(\d\d)(:\d\d)?)?\s*(?:(h|uhr)|([ap])\.?\s?m\.?)?$/i;

const SEND = "submit|send|commit|senden|absenden|abschicken|envoyer|enviar";
const BUTTON_NAME = new RegExp(`^(?:btn|button|form)?(?:${SEND}|btn|button|action|op|go)(?:btn|button|form)?$`);
const BUTTON_TEXT = new RegExp(`^(?:${SEND}|book|reserve|buchen|reservieren|réserver|reservar)(?: now)?$`, "i");

function withAsciiWidth(text: string): string {
  return text.replace(/[\uff01-\uff5e\u3000]/g, (character) => character.normalize("NFKC"));
}

function clockTime(text: string): string {
  const [, hours, minutes, seconds = "", unit, half] = CLOCK.exec(text) ?? [];
  const hour = Number(hours);
  // A bare 7 could be either half of the day.
  if (!(minutes || unit || half) || (half && (hour < 1 || hour > 12))) return text;
  const ofDay = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  return `${String(ofDay).padStart(2, "0")}:${minutes ?? "00"}${seconds}`;
}

function tidyText({ type, enum: choices }: Field, sent: string): string {
  if (choices?.includes(sent)) return sent;
  // The layout of several lines is the writer's own.
  if (/^(?:string|object|url)/.test(type)) return sent.trim().includes("\n") ? sent : sent.trim();
  const text = withAsciiWidth(sent).trim();
  if (type === "time") return clockTime(text);
  if (type === "boolean" && (TICKED.test(text) || UNTICKED.test(text))) return String(TICKED.test(text));
  return text;
}

function tidyTexts(field: Field, sent: readonly string[]): string[] {
  const texts = sent.map((text) => tidyText(field, text)).filter((text) => text !== "");
  // A hidden field says no, and the checkbox of the same name adds a yes when it is ticked.
  const ticked = texts.filter((text) => TICKED.test(text));
  const isPair = texts.length === 2 && ticked.length === 1 && texts.some((text) => UNTICKED.test(text));
  return isPair && !isListType(field.type) ? ticked : texts;
}

/**
 * A post does not say which entry came from a button. Dropping every unknown name would lose a guest's answer in
 * silence, so only one that reads as a button goes.
 */
function isFromBrowser(name: string, text: string): boolean {
  // An image button sends where it was clicked.
  const isClick = /(?:^|\.)[xy]$/.test(name) && /^\d+$/.test(text);
  const letters = name.toLowerCase().replace(/[^a-z]/g, "");
  return isClick || name === "_charset_" || BUTTON_NAME.test(letters) || BUTTON_TEXT.test(text.trim());
}

/**
 * The form as it would be if it had been written and filled in exactly as the fields are declared. If the action takes
 * any name, nothing is dropped: a button does no harm there, and what looks like one may be an answer.
 */
export function tidyForm(fields: readonly Field[], form: URLSearchParams, takesAnyName: boolean): URLSearchParams {
  const declared = new Map(fields.map((field) => [field.name, field]));
  const sent = new Map<string, string[]>();
  for (const [posted, text] of form) {
    const name = declared.has(posted) ? posted : posted.replace(/\[\]$/, "");
    if (!takesAnyName && !declared.has(name) && isFromBrowser(name, text)) continue;
    const texts = sent.get(name) ?? [];
    texts.push(text);
    sent.set(name, texts);
  }
  const tidy = new URLSearchParams();
  for (const [name, texts] of sent) {
    const field = declared.get(name);
    for (const text of field ? tidyTexts(field, texts) : texts) tidy.append(name, text);
  }
  return tidy;
}
