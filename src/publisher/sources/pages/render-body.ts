import { Failure, type Problem } from "../../../core/problem.ts";
import type { BuildCache } from "../../base/cache.ts";
import { type Body, likelyPictures } from "../../convert/markdown/converter.ts";
import {
  convertMarkdown,
  type MarkdownInput,
  type MarkdownOutput,
  markdownTask,
  type SharedContext,
} from "../../convert/markdown/task.ts";
import type { SourceDocument } from "../../input/front-matter.ts";
import { toPlainMarkdown } from "../../markdown/dialects/rewrite.ts";
import { findByName } from "../../markup/file-names.ts";
import type { ThreadPool } from "../../threads/pool.ts";
import { type Outcome, outcomeOf, outputOf } from "../../threads/task.ts";
import type { LoadContext } from "../common/source.ts";
import type { SitePlan } from "./plan.ts";
import { type SiteLibrary, SiteReads } from "./site-reads.ts";

/** A Markdown file, and the address from which its links are resolved. */
export interface PlacedText {
  readonly written: SourceDocument;
  readonly url: string;
}

/** Returns a file's body, or throws the Failure that its text caused. */
export type Bodies = (written: SourceDocument) => Body;

interface CachedBody {
  readonly body: Body;
  readonly reads: SiteReads;
}

interface BodyJob extends PlacedText {
  readonly input: MarkdownInput;
  readonly reads: SiteReads;
  /** What the rewriting of other tools' syntax found. */
  readonly warnings: readonly Problem[];
}

/** Renders Markdown files on the pool's threads, and reads for them the pictures and includes that they name. */
export class BodyRenderer {
  readonly #library: SiteLibrary;
  readonly #cache: BuildCache;
  readonly #threads: ThreadPool;
  readonly #shared: SharedContext;
  readonly #isProject: boolean;

  constructor(library: SiteLibrary, cache: BuildCache, plan: SitePlan, { config, threads }: LoadContext) {
    this.#library = library;
    this.#cache = cache;
    this.#threads = threads;
    this.#shared = { map: library.map, actions: config.actions, components: plan.components };
    this.#isProject = plan.layouts !== undefined;
  }

  async renderAll(texts: readonly PlacedText[]): Promise<Bodies> {
    const outcomes = new Map<SourceDocument, Outcome<Body>>();
    const changed = texts.filter((text) => {
      const cached = this.#cache.find<CachedBody>(...this.#keyOf(text), ({ reads }) => reads.holdIn(this.#library));
      if (cached) outcomes.set(text.written, { output: cached.value.body });
      return !cached;
    });
    this.#threads.expect(changed.reduce((sum, { written }) => sum + written.body.length, 0));

    // All jobs are prepared before any is finished, so that the order in which files are read never depends on threads.
    const jobs = changed.flatMap((text) => {
      const prepared = outcomeOf(() => this.#prepare(text));
      if ("output" in prepared) return prepared.output;
      outcomes.set(text.written, prepared);
      return [];
    });
    for await (const [job, converted] of this.#threads.run(markdownTask, this.#shared, jobs)) {
      const outcome = outcomeOf(() => this.#finish(job, outputOf(converted)));
      outcomes.set(job.written, outcome);
    }
    return (written) => outputOf(outcomes.get(written) as Outcome<Body>);
  }

  #keyOf({ written, url }: PlacedText): [key: string, inputs: unknown[]] {
    return [`body ${written.file}`, [written, url, this.#library.version]];
  }

  #prepare(text: PlacedText): BodyJob {
    const reads = new SiteReads(this.#library);
    const { map, readIncludable } = reads.lookupsIn(this.#library);
    const { document, warnings } = toPlainMarkdown(text.written, {
      isProject: this.#isProject,
      isVault: map.isVault,
      findByName: (name, linkingFile) => findByName(map.names, name, linkingFile),
      urlOf: (file) => map.urlByFile.get(file.normalize()),
      readIncludable,
    });
    const assets = new Map(likelyPictures(document).map((file) => [file, this.#library.assets.lookUp(file)]));
    return { input: { document, url: text.url, assets }, reads, warnings, ...text };
  }

  #finish(job: BodyJob, converted: MarkdownOutput): Body {
    const { input, reads, warnings } = job;
    const { lookUpAsset } = reads.lookupsIn(this.#library);
    // A converter cannot read files. Those that it asked for are read here, and it runs again if any is new to it.
    const assets = new Map([...converted.body.requestedFiles].map((file) => [file, lookUpAsset(file)]));
    const lacksFile = [...assets].some(([file, found]) => found && !input.assets.has(file));
    const { body, mapKeys } = lacksFile ? convertMarkdown({ ...input, assets }, this.#shared) : converted;

    if (body.log.errors.length > 0) throw new Failure(body.log.errors);
    for (const warning of warnings) body.log.warnings.push(warning);
    for (const key of mapKeys) reads.mapKeys.add(key);
    this.#cache.keep<CachedBody>(...this.#keyOf(job), { body, reads });
    return body;
  }
}
