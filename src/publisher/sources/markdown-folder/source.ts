import { posix } from "node:path";
import type { Problem } from "../../../core/problem.ts";
import { headingTitle } from "../../convert/common/copy.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { isNoindex, textOfKey } from "../../input/front-matter.ts";
import type { Findings } from "../../site/findings.ts";
import { BASE_STYLE } from "../../theme/styles.ts";
import { THEME_KEYS } from "../../theme/theme.ts";
import type { LoadContext, Source } from "../common/source.ts";
import { isSkippedInFolder, MARKDOWN_FILE, pageUrl, stemOf } from "../common/source-files.ts";
import { type GeneratedSite, loadPlannedSite, siteInfoOf } from "../pages/load.ts";
import { readPageFile } from "../pages/page-file.ts";
import { type Conventions, type PagePlan, type SitePlan, withoutDuplicateUrls } from "../pages/plan.ts";
import { loadTemplates } from "../pages/templates.ts";

/** Jekyll and Eleventy keep there the fragments that pages include, which are not pages themselves. */
const FRAGMENT = /(?:^|\/)_includes\//;

/** These files were written for GitHub or for another generator, and not for Foyer. */
const CONVENTIONS: Conventions = {
  linkStyle: "github",
  theme: { scheme: "system", highlight: false, css: BASE_STYLE },
  hasNavigation: true,
  defaultTitle: (markdown, url) => headingTitle(markdown) ?? (url === "/" ? undefined : posix.basename(url)),
};

/** Any folder of Markdown files. Each file becomes a page, with the built-in layout. */
export const markdownFolderSource: Source<ProjectFiles, GeneratedSite> = {
  command: "foyer build",
  configKeys: THEME_KEYS,
  async load(files, context): Promise<GeneratedSite> {
    const site = await loadPlannedSite(files, planFolder(files, context), context);
    const errorIfEmpty: Problem = {
      code: "no_pages",
      message: `${files.root} has no Markdown page to publish.`,
      hint: "Point --root at a Mira project, or at a folder of .md files.",
    };
    return { ...site, errorIfEmpty };
  },
};

function planFolder(files: ProjectFiles, context: LoadContext): SitePlan {
  const { config, findings } = context;
  for (const [name, { location }] of config.collections) {
    const message = `collections.${name} needs a project, and this is a plain folder of Markdown.`;
    findings.errors.push({ code: "invalid_config", ...location, message, hint: "Move the pages into routes/." });
  }
  const allFiles = findFiles(files, findings);
  const markdownFiles = allFiles.filter((file) => MARKDOWN_FILE.test(file) && !FRAGMENT.test(file));
  const pages = withoutDuplicateUrls(planPages(files, markdownFiles, context), findings);
  return {
    info: siteInfoOf(config, () => homePageTitle(pages, findings) || "Documentation"),
    conventions: CONVENTIONS,
    pages,
    components: loadTemplates("components", files, findings),
    collections: [],
    routedCollections: new Set(),
    data: { values: new Map(), broken: new Map() },
    publicPaths: [],
    attachments: allFiles.filter((file) => !MARKDOWN_FILE.test(file)),
  };
}

function findFiles(files: ProjectFiles, findings: Findings): string[] {
  return files.walk("", {
    skip: (name, path, isFolder) => isSkippedInFolder(files, name, path, isFolder),
    // Any repository may hold a symbolic link that leads out of it. That breaks the build only if it is a page.
    onProblem: (problem) =>
      MARKDOWN_FILE.test(problem.file ?? "") ? findings.leaveOut(problem) : findings.warn(problem),
  });
}

function planPages(files: ProjectFiles, markdownFiles: readonly string[], context: LoadContext): PagePlan[] {
  const foldersWithIndex = new Set(
    markdownFiles.filter((file) => stemOf(file).toLowerCase() === "index").map(posix.dirname),
  );
  const planPage = (file: string): PagePlan | undefined => {
    const pageFile = readPageFile(files, context, file);
    if (!pageFile || pageFile.isDraft) return undefined;
    // A folder's own page is its index or, if it has none, its README.
    const folder = posix.dirname(file);
    const stem = stemOf(file);
    const isFolderPage = stem.toLowerCase() === (foldersWithIndex.has(folder) ? "index" : "readme");
    return { url: pageUrl(isFolderPage ? folder : posix.join(folder, stem), file), source: pageFile.document };
  };
  return markdownFiles.flatMap((file) => context.findings.attempt(file, () => planPage(file)) ?? []);
}

function homePageTitle(pages: readonly PagePlan[], findings: Findings): string | undefined {
  const home = pages.find(({ url, source }) => url === "/" && !isNoindex(source.meta))?.source;
  return home && findings.attempt(home.file, () => textOfKey(home, "title") ?? headingTitle(home.body));
}
