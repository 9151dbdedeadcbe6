/** English words that make a question and say nothing of its subject. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  (
    "a about am an and any are as at be been being but by can could d did do does for from had has have he her his how " +
    "i if in into is it its ll m may me might must my of on or our re s shall she should so some such t than that the " +
    "their them then there these they this those to us ve was we were what when where which who whom why will with " +
    "would you your"
  ).split(" "),
);

/** Words that are mostly grammar, but can be the subject, as `while` and `not` are in a programming manual. */
export const WEAK_WORDS: ReadonlySet<string> = new Set(
  (
    "above after again against all already also although always among another anyone anything around because before " +
    "below between both cannot don doesn down during each either else even ever every everything few here however inside " +
    "instead isn its just like many more most much myself need no nor not now off once one only onto other out over own " +
    "please possible same say says see since someone something still through thus too toward under until up upon use " +
    "used using very via want way ways whether while within without yet"
  ).split(" "),
);
