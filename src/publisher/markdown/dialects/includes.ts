import type { Dialect, DialectContext, Rewritten, Use } from "./dialect.ts";
import {
  fromHere,
  fromHereUpwards,
  type Include,
  includeAsCode,
  includeAsMarkdown,
  includeInFence,
  includeInPlace,
  NOTHING,
} from "./include.ts";
import { allOf, lineRange, type Part, region, section } from "./parts.ts";
import { joinLines, sliceLines } from "./passage.ts";

// How each generator writes an include.

function relativeInclude(path: string, { origin }: Use, part?: Part): Include {
  return { path, candidates: fromHere(path, origin.file), part };
}

/** Reads an attribute such as `source="a.cs"`. */
export function attributeOf(attributes: string, name: string): string | undefined {
  return new RegExp(`\\b${name}="([^"]*)"`).exec(attributes)?.[1];
}

/** `<!--@include: ./a.md#name{2,5}-->`. The name is that of a region or a heading, and the lines count within it. */
export const vitepressInclude: Dialect = {
  marks: ["@include:"],
  pattern: /<!--\s*@include:\s*(?<path>[^#{\n>]*?)(?:#(?<name>[^\s{>]+?))?(?:\{(?<first>\d*),(?<last>\d*)\})?\s*-->/dg,
  rewrite(use, context): Rewritten | undefined {
    const { path = "", name, first, last } = use.groups;
    const part: Part = (file) => {
      const named = name ? (region(name)(file) ?? section(name)(file)) : undefined;
      if (!name) return lineRange(first ?? "", last ?? "")(file);
      return named && sliceLines(named, Number(first) - 1 || 0, Number(last) || undefined);
    };
    return includeInPlace(relativeInclude(path, use, name || first || last ? part : undefined), use, context);
  },
};

/** `<<< @/a.js#region{1,2 ts} [title]`, which shows a file as code. */
export const vitepressSnippet: Dialect = {
  marks: ["<<<"],
  pattern: /^(?<margin>[ \t]*)<<< *(?<path>[@.\w][^\s#{[]*[./][^\s#{[]+)(?:#(?<name>[\w.-]+))?(?<rest> *[{[].*)? *$/dgm,
  rewrite(use, context): Rewritten | undefined {
    const { path = "", name, rest = "" } = use.groups;
    const language = /^\s*\{[\d,\s-]*([a-z][\w#+]*)/i.exec(rest)?.[1];
    return includeAsCode(relativeInclude(path, use, name ? region(name) : undefined), use, context, language);
  },
};

/** Reads what mdBook and MkDocs write after a path: `:name`, `:2:5` or `:2:3,7:9`. They differ on a lone number. */
function partAfterColon(written: string | undefined, loneNumber: "that_line" | "from_there"): Part | undefined {
  if (!written) return undefined;
  if (!/^[\d:,]+$/.test(written)) return region(written);
  const ranges = written.split(",").map((range) => {
    const [first = "", last = loneNumber === "that_line" ? first : ""] = range.split(":");
    return lineRange(first, last);
  });
  return allOf(ranges);
}

/** The path is from the folder of mkdocs.yml, which is most often the one above docs/. */
function mkdocsInclude(written: string, { origin }: Use): Include {
  const [, path = written, part] = /^(.*?\.\w+):([^/]*)$/.exec(written) ?? [];
  const paths = [path, path.replace(/^(?:\.\/)?docs\//, "")];
  const candidates = paths.flatMap((each) => fromHereUpwards(each, origin.file).reverse());
  return { path, candidates, part: partAfterColon(part, "from_there") };
}

const MKDOCS_SNIPPET = /^(?<margin>[ \t>]*)-+8<-+[ \t]+(?<quote>["'])(?<target>.+)\k<quote>[ \t]*$/dgm;

/** `--8<-- "a.md:name"` */
export const mkdocsSnippet: Dialect = {
  marks: ["-8<-"],
  pattern: MKDOCS_SNIPPET,
  rewrite: (use, context) => includeInPlace(mkdocsInclude(use.groups.target ?? "", use), use, context),
};

/** One path on each line, between two lines of `--8<--`. A `;` turns a line off. */
export const mkdocsSnippetList: Dialect = {
  marks: ["-8<-"],
  pattern: /^(?<margin>[ \t]*)-+8<-+[ \t]*\n(?<paths>(?:[ \t]*(?:;.*|[^\s<;][^\s<]*)?\n)+?)[ \t]*-+8<-+[ \t]*$/dgm,
  rewrite(use, context): Rewritten | undefined {
    const paths = (use.groups.paths ?? "").split("\n").filter((line) => /^\s*[^\s;]/.test(line));
    const texts = paths.flatMap((path) => includeAsMarkdown(mkdocsInclude(path.trim(), use), use, context) ?? []);
    return texts.length > 0 ? { markdown: joinLines(texts) } : NOTHING;
  },
};

export const mkdocsListing: Dialect = {
  marks: ["-8<-"],
  pattern: MKDOCS_SNIPPET,
  standsInCode: true,
  rewrite: (use, context) => includeInFence(mkdocsInclude(use.groups.target ?? "", use), use, context),
};

const MDBOOK_TARGET = String.raw`\s+(?<path>[^\s:}][^:}\n]{0,500})(?::(?<part>[^\s}]*)(?:[ \t][^}\n]*)?)?\}\}`;

/** The words after a space are the rest of the file's name if such a file exists, and otherwise options such as `editable`. */
function mdbookTarget({ groups, origin }: Use): Include {
  const path = groups.path?.trimEnd() ?? "";
  const words = path.split(" ");
  const names = words.map((_word, dropped) => words.slice(0, words.length - dropped).join(" "));
  const candidates = names.flatMap((name) => fromHere(name, origin.file));
  return { path, candidates, part: partAfterColon(groups.part, "that_line") };
}

/** `{{#include a.md:name}}`, and `{{#playground a.rs}}`, which shows a file as code. */
export const mdbookInclude: Dialect = {
  marks: ["{{"],
  pattern: new RegExp(String.raw`(?<!\\)\{\{\s*#(?<command>include|playground)${MDBOOK_TARGET}`, "dg"),
  rewrite: (use, context) =>
    use.groups.command === "playground"
      ? includeAsCode(mdbookTarget(use), use, context, "rust")
      : includeInPlace(mdbookTarget(use), use, context),
};

export const mdbookListing: Dialect = {
  marks: ["{{"],
  pattern: new RegExp(String.raw`^(?<margin>[ \t>]*)\{\{\s*#(?:rustdoc_)?include${MDBOOK_TARGET}[ \t]*$`, "dgm"),
  standsInCode: true,
  rewrite: (use, context) => includeInFence(mdbookTarget(use), use, context),
};

/** A path may hold spaces if it is in quotes. */
const LIQUID_TARGET = String.raw`\s+["']?(?<path>(?<=["'])[^\n"'{}%]+|[^\s"'{}%]+)["']?\s*-?%\}`;

function jekyllCandidates(path: string, { origin }: Use, { pageFile }: DialectContext): string[] {
  return [...fromHereUpwards(path, pageFile, "_includes"), ...fromHereUpwards(path, origin.file)];
}

/** `{% include_relative a.md %}`, and `{% include-markdown "a.md" %}` of the MkDocs plugin. */
export const jekyllRelativeInclude: Dialect = {
  marks: ["{%"],
  pattern: new RegExp(String.raw`\{%-?\s*include(?:_relative|-markdown)${LIQUID_TARGET}`, "dg"),
  rewrite: (use, context) => includeInPlace(relativeInclude(use.groups.path ?? "", use), use, context),
};

/** `{% include a.md %}`, from _includes/ or, as other Liquid and Jinja tools have it, from a folder at or above. */
export const jekyllInclude: Dialect = {
  marks: ["{%"],
  pattern: new RegExp(String.raw`\{%-?\s*include${LIQUID_TARGET}`, "dg"),
  rewrite(use, context): Rewritten | undefined {
    const { path = "" } = use.groups;
    return includeInPlace({ path, candidates: jekyllCandidates(path, use, context) }, use, context);
  },
};

/** `[!INCLUDE [label](a.md)]` */
export const docfxInclude: Dialect = {
  marks: ["[!"],
  pattern: /\[!include ?\[[^\]\n]*\]\((?<path>[^()\n]+)\) ?\]/dgi,
  rewrite: (use, context) => includeInPlace(relativeInclude(use.groups.path ?? "", use), use, context),
};

/** Reads DocFX's ranges, such as `2-5,9`. */
function docfxRanges(written: string): Part {
  const ranges = written.split(",").map((range) => {
    const [first = "", last = first] = range.replace(/[L\s]/g, "").split("-");
    return lineRange(first, last);
  });
  return allOf(ranges);
}

/** `:::code language="csharp" source="a.cs" range="2-5":::` */
export const docfxCode: Dialect = {
  marks: [":::code"],
  pattern: /^(?<margin>[ \t]*):::code (?<attributes>.*):::[ \t]*$/dgm,
  rewrite(use, context): Rewritten | undefined {
    const read = (name: string): string => attributeOf(use.groups.attributes ?? "", name) ?? "";
    const named = read("id") ? region(read("id")) : undefined;
    const part = read("range") ? docfxRanges(read("range")) : named;
    return includeAsCode(relativeInclude(read("source"), use, part), use, context, read("language"));
  },
};

/** `[!code-csharp[label](a.cs#L2-L5)]` */
export const docfxCodeLink: Dialect = {
  marks: ["[!"],
  pattern: /\[!code(?:-(?<language>[\w+#]+))? ?\[[^\]\n]*\]\((?<path>[^\s#?()]+)(?:#(?<name>[\w-]+))?\)\]/dgi,
  rewrite(use, context): Rewritten | undefined {
    const { path = "", name, language } = use.groups;
    const named = name ? region(name) : undefined;
    const part = name && /^L\d/.test(name) ? docfxRanges(name) : named;
    return includeAsCode(relativeInclude(path, use, part), use, context, language);
  },
};
