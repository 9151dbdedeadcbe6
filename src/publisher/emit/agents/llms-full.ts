import { compareText } from "../../../core/json.ts";
import { LLMS_FULL_PATH, publicUrl } from "../../../format/paths.ts";
import { maxFileBytesOf } from "../../hosts/registry.ts";
import type { EmitContext } from "../common/emitter.ts";
import { copyHeader } from "./copies.ts";

/** Its parts are not joined, so that no page's text is in memory twice. */
export interface FullFile {
  readonly path: string;
  readonly parts: string[];
}

/** Room for a file's title and its pointer to the next. */
const SPARE_BYTES = 10_000;

/** Makes llms-full.txt. Where a host would refuse its size, it goes on in llms-full-2.txt, and so on. */
export function fullFiles({ site, config }: EmitContext, title: string): FullFile[] {
  if (!config.hasLlmsFull) return [];
  const limit = maxFileBytesOf(config.hosts.targets) - SPARE_BYTES;
  let file = { path: LLMS_FULL_PATH, parts: [`${title}\n\n`] };
  const files = [file];
  let bytes = 0;
  for (const page of site.pages.toSorted((a, b) => compareText(a.url, b.url))) {
    const parts = ["---\n\n", copyHeader(site, page), page.markdown, "\n\n"];
    const needed = Number.isFinite(limit) ? parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0) : 0;
    if (bytes > 0 && bytes + needed > limit) {
      const path = LLMS_FULL_PATH.replace(".txt", `-${files.length + 1}.txt`);
      file.parts.push(`---\n\nThe pages go on in ${publicUrl(site.info.url, path)}\n`);
      file = { path, parts: [`${title}\n\n`] };
      files.push(file);
      bytes = 0;
    }
    file.parts.push(...parts);
    bytes += needed;
  }
  return files;
}
