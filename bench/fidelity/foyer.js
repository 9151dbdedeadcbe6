// Runs the built command on a folder, and reads what it wrote and reported. Nothing here imports Foyer.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "js-yaml";
import MarkdownIt from "markdown-it";

const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const SITE_WIDE_HEADING = /^#+ On every page(?: \{#\S+\})?$/m;
const HTML_FILE = /\.html?$/i;

// With references on, a short footnote would be taken for a link's definition.
const markdown = new MarkdownIt({ html: true }).disable("reference");

function inlineText(token) {
  if (token.type === "image") return `\n${token.children.map(inlineText).join("")}\n`;
  if (token.type === "softbreak") return " ";
  if (token.type === "hardbreak" || /^<br\b/.test(token.content)) return "\n";
  return token.type === "html_inline" ? "" : token.content;
}

function blockText(token) {
  if (token.type === "html_block") return token.content.replace(/<[^>]*>/g, "\n");
  if (token.type !== "inline") return token.content;
  const text = token.children.map(inlineText).join("");
  return text.replace(/ \{#\S+\}$/, "");
}

/** The text that Markdown shows, with a line for each block. */
const plainText = (source) => markdown.parse(source, {}).map(blockText).filter(Boolean).join("\n");

function readCopy(folder, url) {
  const path = url === "/" ? "index.md" : `${url.replace(/\/$/, "")}.md`;
  const [, frontMatter, content] = /^---\n(.*?)\n---\n(.*)$/s.exec(readFileSync(join(folder, path), "utf8"));
  const [body, siteWide = ""] = content.split(SITE_WIDE_HEADING);
  return { title: String(load(frontMatter).title), body: plainText(body), siteWide: plainText(siteWide) };
}

/** The first words of what was lost: the loss's `text`, or else what its reason quotes. */
const firstWordsOf = (loss) => loss.text ?? /["“](.+)["”]/s.exec(loss.reason)?.[1] ?? "";

/** Indexes a folder in place. A page that was left out as a loss is listed too, with no copy. */
export function indexSite(folder) {
  const args = [COMMAND, "index", folder, "--url", "https://site.example.test/", "--json"];
  const { report } = JSON.parse(execFileSync(process.execPath, args, { cwd: folder, maxBuffer: 2 ** 28 }));
  const lossesOf = (file) => report.losses.filter((loss) => loss.file === file).map(firstWordsOf);
  const indexed = report.pages.map(({ url, source }) => ({ url, file: source, copy: readCopy(folder, url) }));
  const lost = report.left_out
    .filter(({ file }) => lossesOf(file).length > 0)
    .map(({ file }) => ({ url: `/${file}`, file }));
  const pages = [...indexed, ...lost]
    .filter(({ file }) => HTML_FILE.test(file))
    .map((page) => ({ ...page, losses: lossesOf(page.file) }));
  return { pages, losses: report.losses.length };
}
