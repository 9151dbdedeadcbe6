const NOT_ASCII = /\P{ASCII}/u;

const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  ё: "е",
  ς: "σ",
};

/** Letters that keyboards and writers use for one another, each with the one that the index keeps. */
const VARIANT_LETTERS: Readonly<Record<string, string>> = {
  ی: "ي",
  ى: "ي",
  ے: "ي",
  ک: "ك",
  ہ: "ه",
  ە: "ه",
  ة: "ه",
  ٱ: "ا",
  // A tatweel only stretches the line between two letters.
  ـ: "",
  ð: "d",
  þ: "th",
  ħ: "h",
};
const VARIANT = new RegExp(`[${Object.keys(VARIANT_LETTERS).join("")}]`, "g");
// A script's digits are ten code points in a row. The code of its zero ends in 0, or in the scripts of India in 6.
const DIGITS_FROM_0 = /[٠-٩۰-۹๐-๙໐-໙၀-၉០-៩]/g;
const DIGITS_FROM_6 = /(?=\p{Nd})[\u0966-\u0def]/gu;
const KATAKANA_TO_HIRAGANA = "ア".charCodeAt(0) - "あ".charCodeAt(0);

/** How these letters are typed on a keyboard that lacks them. */
const SPELLED_OUT: Readonly<Record<string, string>> = { ä: "ae", ö: "oe", ü: "ue", å: "aa", ø: "oe" };

/** Removes case, width and accents. A mark is kept in scripts where it makes a different letter. */
export function foldAccents(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Arabic}\p{sc=Hebrew}])\p{Mn}+|\p{DI}/gu, "")
    .normalize()
    .replace(/[ßøłđıæœёς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

/** Like `foldAccents`, and also gives one form to variant letters, the two kinds of kana, and the digits of other scripts. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return foldAccents(text)
    .replace(VARIANT, (letter) => VARIANT_LETTERS[letter] ?? letter)
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - KATAKANA_TO_HIRAGANA))
    .replace(DIGITS_FROM_0, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(DIGITS_FROM_6, (digit) => String((digit.charCodeAt(0) % 16) - 6));
}

/** Writes a lowercase word as it is typed without umlauts, such as muenchen for münchen. */
export function spellOut(word: string): string {
  return word.replace(/[äöüåø]/g, (letter) => SPELLED_OUT[letter] ?? letter);
}
