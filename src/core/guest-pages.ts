import { suggest } from "./suggest.ts";
import { mention } from "./text.ts";

/** Everything that a guest reads on the gateway's pages and in its emails. A site can replace each by its key. */
export const ENGLISH = {
  new_heading: "Request received",
  new_text: "Thank you. Quote this reference if you get in touch.",
  confirmed_heading: "Confirmed",
  confirmed_text: "Your request has been confirmed.",
  declined_heading: "Declined",
  declined_text: "Sorry, your request could not be accepted.",
  cancelled_heading: "Cancelled",
  cancelled_text: "Your request has been cancelled.",
  done_heading: "Completed",
  done_text: "Your request has been dealt with.",
  keep_page: "Keep this page’s address to see the answer later.",
  reference: "Reference",
  your_request: "What you asked for",
  cancel: "Cancel this request",
  cancel_confirm: "Yes, cancel it",
  cannot_cancel: "This request can no longer be cancelled here.",
  unknown_heading: "Request not found",
  unknown_text: "The link may be incomplete, or the request may have been deleted.",
  unavailable_heading: "Please try again",
  back: "Back to {site}",
  back_button: "Your browser’s Back button returns to the site.",
  email_link: "See your request here:",
  yes: "Yes",
  no: "No",
  optional: "optional",
  one_per_line: "One on each line.",
  as_json: "As JSON.",
  not_sent_heading: "Your request was not sent",
  unsure_heading: "Your request may not have arrived",
  send_again: "Send again",
  left_out: "Left out of this form",
  what_you_typed: "What you typed",
  slot_full: "Sorry, there is not enough room for that.",
  nearest_free: "These are the nearest with room:",
  form_changed: "Part of this form cannot be taken at the moment. You can send the rest, or get in touch another way.",
  form_closed: "This form does not take requests at the moment. Please get in touch another way.",
  too_soon: "That was too many tries in a short time. Please wait a minute.",
  not_today: "No more requests can be taken today. Please try tomorrow, or get in touch another way.",
  too_large: "That is too much to send. Please shorten the text, and leave out any file.",
  no_files: "Files cannot be sent with this form. Please send it without them.",
  wrong_encoding:
    "The form did not send its text as UTF-8, so some letters may be wrong. Please check them, and send it again.",
  try_again: "Something went wrong on our side. Please try again in a minute.",
  check_form: "Please check what you entered.",
  required: "Please fill this in.",
  invalid: "Please check this entry.",
  not_number: "Please enter a number, such as 2 or 2.5.",
  not_integer: "Please enter a whole number in digits, such as 2.",
  has_separator: "Please leave out the dot, since it could mean thousands or decimals.",
  not_date: "Please enter a date as year-month-day, such as 2027-03-25.",
  not_time: "Please enter a time, such as 19:30.",
  not_datetime: "Please enter a date and a time, such as 2027-03-25 19:30.",
  not_email: "Please enter an email address, such as name@example.com.",
  not_url: "Please enter a web address that begins with https://.",
  not_a_choice: "Please pick one of the choices.",
  must_agree: "This needs a yes before the form can be sent.",
  too_low: "The minimum is {min}.",
  too_high: "The maximum is {max}.",
  too_early: "The earliest possible is {min}.",
  too_late: "The latest possible is {max}.",
  wrong_weekday: "Please choose a {days}.",
  closed_day: "We are closed on that day. Please choose another.",
  off_step: "Please choose a time in steps of {step} minutes, such as {examples}.",
  too_long: "Please shorten this to {max} characters. It has {length}.",
  too_many: "Please give no more than {max}.",
};

export type GuestStrings = typeof ENGLISH;
export type StringKey = keyof GuestStrings;

/** How an inbox action's pages and emails look to a guest, and where they lead. */
export type GuestPages = {
  readonly site_name?: string;
  readonly site_url?: string;
  readonly lang?: string;
  readonly title?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly strings?: Readonly<Record<string, string>>;
  readonly success_url?: string;
};

export const PLACEHOLDER = /\{(\w+)\}/g;

interface WordingFault {
  readonly path: readonly string[];
  readonly message: string;
  readonly hint: string;
}

function stringFaults(key: string, text: string): WordingFault[] {
  const path = ["strings", key];
  if (!Object.hasOwn(ENGLISH, key))
    return [{ path, message: "is not a string of the guest's pages.", hint: suggest(key, Object.keys(ENGLISH)) }];
  const known: readonly string[] = ENGLISH[key as StringKey].match(PLACEHOLDER) ?? [];
  const stray = text.match(PLACEHOLDER)?.find((placeholder) => !known.includes(placeholder));
  if (!stray) return [];
  const hint = known.length > 0 ? `It can have ${known.join(" and ")}.` : "Remove it.";
  return [{ path, message: `has ${mention(stray)}, which nothing fills in.`, hint }];
}

/** Finds the labels and strings that would never be shown. Without `fieldNames`, any label is taken. */
export function wordingFaults({ labels = {}, strings = {} }: GuestPages, fieldNames?: string[]): WordingFault[] {
  const strayLabels = Object.keys(labels).flatMap((name) =>
    fieldNames && !fieldNames.includes(name)
      ? [{ path: ["labels", name], message: "is not a field of the action.", hint: suggest(name, fieldNames) }]
      : [],
  );
  return [...strayLabels, ...Object.entries(strings).flatMap(([key, text]) => stringFaults(key, text))];
}
