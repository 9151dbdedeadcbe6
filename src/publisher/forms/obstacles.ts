import type { Element } from "domhandler";
import { mention } from "../../core/text.ts";
import { descendants } from "../html/tree.ts";
import { type FormParts, isButton, isNetlifyForm, isRequired, kindOf } from "./controls.ts";
import { askedControls, fixedPairs } from "./fields.ts";
import { snakeCase } from "./names.ts";

/** Where a form posts. */
export interface Target {
  readonly url: URL;
  readonly isOnSite: boolean;
  readonly isOwnPage: boolean;
}

/** Gives a sentence if the form should not, or cannot, become an action. */
type Obstacle = (parts: FormParts, target: Target) => string | undefined;

const SIGN_IN_PATH = /\b(?:log|sign)[-_]?(?:in|on|out)\b/i;
const PASSWORD_NAME = /(?:^|_)(?:password|passwd|pwd|one_time_code)(?:_|$)/;
const CARD_NAME = /(?:^|_)(?:(?:card|cc)_?(?:num|number|no|exp|csc)|credit_?card|cv[cv]2?|iban|stripe)(?:_|$)/;
const PAYMENT_ADDRESS = /(?:^|\.)(?:paypal|stripe)\.com\/|\/(?:checkout|payments?|pay)(?:[/.]|$)/i;
const TOKEN_NAME =
  /[cx]srf|nonce|viewstate|eventvalidation|^_*token$|(?:authenticity|verification|form)_?token|^form_(?:key|build_id)$/i;
const CAPTCHA = /captcha|turnstile|altcha/i;
const INVISIBLE_CAPTCHA_SCRIPT = /recaptcha\/\w+\.js\?(?:.*&)?render=(?!explicit)/;
const TEMPLATE_CODE = /<\?|<%|\{%/;
const UNFILLED_ADDRESS = /(?:\{|%7B)(?:\{|%7B|%%)|%3C[?%]/;
const SERVER_SCRIPT = /\.(?:php|aspx?|cgi|pl|jsp|cfm)$/i;

function isCalled({ attribs }: Element, pattern: RegExp): boolean {
  return [attribs.name, attribs.id, attribs.autocomplete].some((name) => pattern.test(snakeCase(name ?? "")));
}

const signIn: Obstacle = ({ controls }, { url }) => {
  const hasPassword = controls.some((control) => kindOf(control) === "password" || isCalled(control, PASSWORD_NAME));
  return hasPassword || SIGN_IN_PATH.test(url.pathname) ? "It is a sign-in form, or asks for a password." : undefined;
};

const payment: Obstacle = ({ form }, { url }) => {
  const asksForCard = descendants(form).some(
    (inner) => isCalled(inner, CARD_NAME) || inner.attribs.id === "card-element",
  );
  return asksForCard || PAYMENT_ADDRESS.test(url.hostname + url.pathname) ? "It takes a payment." : undefined;
};

const upload: Obstacle = ({ controls }) =>
  controls.some((control) => kindOf(control) === "file") ? "It uploads a file." : undefined;

function isCaptcha(element: Element): boolean {
  const { name = "", id = "", class: classes = "", value } = element.attribs;
  // Some services have a hidden field that turns theirs off.
  if (kindOf(element) === "hidden" && value === "false") return false;
  const hasOwnAttribute = Object.keys(element.attribs).some((key) => key === "data-sitekey" || CAPTCHA.test(key));
  return hasOwnAttribute || CAPTCHA.test(`${element.name} ${name} ${id} ${classes}`);
}

const captcha: Obstacle = ({ form, page }) => {
  const isOnPage = page.elements.some(({ attribs }) => INVISIBLE_CAPTCHA_SCRIPT.test(attribs.src ?? ""));
  return isOnPage || [form, ...descendants(form)].some(isCaptcha) ? "It needs a CAPTCHA." : undefined;
};

const token: Obstacle = (parts) => {
  const [name] = fixedPairs(parts).find((pair) => TOKEN_NAME.test(pair[0]) || TEMPLATE_CODE.test(pair[1])) ?? [];
  return name && `It needs a value that is new on each visit, in ${mention(name)}.`;
};

const scriptedField: Obstacle = ({ controls }) => {
  const needsScript = (control: Element): boolean =>
    isRequired(control) &&
    !isButton(control) &&
    (!control.attribs.name || (kindOf(control) === "hidden" && !control.attribs.value));
  return controls.some(needsScript)
    ? "A required field is hidden or has no name, so it works only with its script."
    : undefined;
};

const noBackend: Obstacle = (parts, { url, isOnSite, isOwnPage }) => {
  if (!/^https?:$/.test(url.protocol)) return `It goes to a ${url.protocol} address, and not to a server.`;
  if (UNFILLED_ADDRESS.test(url.href)) return "Its address holds template code. Index the built site.";
  const hasFormName = fixedPairs(parts).some(([name]) => name === "form-name");
  if (hasFormName || !isOnSite || SERVER_SCRIPT.test(url.pathname)) return undefined;
  if (isNetlifyForm(parts.form)) return "It is a Netlify form with no name.";
  const isStatic = isOwnPage || /\.html?$/i.test(url.pathname);
  return isStatic ? "It posts to a page of the site, so a script probably sends it elsewhere." : undefined;
};

const unsendable: Obstacle = (parts) => {
  if (parts.form.attribs.enctype?.toLowerCase() === "text/plain") return "It posts plain text, and not fields.";
  if (askedControls(parts).size === 0) return "It has no named field to fill in.";
  const pairs = fixedPairs(parts);
  const last = new Map(pairs);
  const [name] = pairs.find((pair) => last.get(pair[0]) !== pair[1]) ?? [];
  return name && `It has several hidden values for ${mention(name)}, and a constant holds one.`;
};

const OBSTACLES = [signIn, payment, upload, captcha, token, noBackend, scriptedField, unsendable];

export function obstacleOf(parts: FormParts, target: Target): string | undefined {
  return OBSTACLES.map((obstacle) => obstacle(parts, target)).find(Boolean);
}
