import { headingTitle } from "../../convert/common/copy.ts";
import type { ProjectFiles } from "../../input/files.ts";
import { BASE_STYLE, MIRA_STYLE } from "../../theme/styles.ts";
import { THEME_KEYS } from "../../theme/theme.ts";
import { loadData } from "../common/data.ts";
import type { LoadContext, Source } from "../common/source.ts";
import { MARKDOWN_FILE } from "../common/source-files.ts";
import { type GeneratedSite, loadPlannedSite, siteInfoOf } from "../pages/load.ts";
import { type Conventions, type SitePlan, withoutDuplicateUrls } from "../pages/plan.ts";
import { loadTemplates } from "../pages/templates.ts";
import { loadCollections } from "./collections.ts";
import { filesIn, warnOfPagesOutsideSources } from "./detect.ts";
import { planRoutes } from "./routes.ts";

const CONVENTIONS: Conventions = {
  linkStyle: "browser",
  theme: { scheme: "dark", highlight: true, css: BASE_STYLE + MIRA_STYLE },
  hasNavigation: false,
  defaultTitle: headingTitle,
};

/** A Mira project: routes, layouts, collections, data, components and public files. */
export const projectSource: Source<ProjectFiles, GeneratedSite> = {
  command: "foyer build",
  configKeys: [...THEME_KEYS, "foyer.data"],
  load: (files, context) => loadPlannedSite(files, planProject(files, context), context),
};

function planProject(files: ProjectFiles, context: LoadContext): SitePlan {
  const { config, findings } = context;
  warnOfPagesOutsideSources(files, findings);
  const collections = loadCollections(files, context);
  const publicFiles = files.walk("public", {
    skip: (name) => name === ".DS_Store" || name === ".git",
    onProblem: findings.leaveOut,
  });
  const { pages, routedCollections } = planRoutes(files, collections, context);
  return {
    info: siteInfoOf(config, () => "Mira site"),
    conventions: CONVENTIONS,
    collections,
    routedCollections,
    data: loadData(files, config, findings),
    layouts: loadTemplates("layouts", files, findings),
    components: loadTemplates("components", files, findings),
    pages: withoutDuplicateUrls(pages, findings),
    publicPaths: publicFiles.map((file) => file.slice("public".length)),
    attachments: ["routes", "content", "public"]
      .flatMap((folder) => filesIn(files, folder))
      .filter((file) => !MARKDOWN_FILE.test(file)),
  };
}
