/** English words that make a question and say nothing of its subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  (
    "a about am an and any are as at be been being but by can could d did do does for from had has have he her his how " +
    "i if in into is it its ll m may me might must my of on or our re s shall she should so some such t than that the " +
    "their them then there these they this those to us ve was we were what when where which who whom why will with " +
    "would you your"
  ).split(" "),
);
