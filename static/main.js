/** The frame around every page. A new page is a row here and in server/api/dashboard_routes.c. */
import { render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { Link } from "./components/link.js";
import { Empty } from "./components/pending.js";
import { ProjectChoice, isOutOfReach, useProjects } from "./components/projects.js";
import { SignInPage, TokenPrompt } from "./components/sign-in.js";
import { catchDroppedFiles } from "./lib/dropped.js";
import { html } from "./lib/html.js";
import { useLocation } from "./lib/location.js";
import { project } from "./lib/project.js";
import { lock, person, signOut, token } from "./lib/session.js";
import { theme, toggleTheme } from "./lib/theme.js";
import { AlertPage } from "./pages/alert.js";
import { AlertsPage } from "./pages/alerts.js";
import { CollectivesPage } from "./pages/collectives.js";
import { ComparePage } from "./pages/compare.js";
import { DevicePage } from "./pages/device.js";
import { DevicesPage } from "./pages/devices.js";
import { FleetPage } from "./pages/fleet.js";
import { HistoryPage } from "./pages/history.js";
import { ImportPage } from "./pages/import.js";
import { JobPage } from "./pages/job.js";
import { JobsPage } from "./pages/jobs.js";
import { OverviewPage } from "./pages/overview.js";
import { PredictPage } from "./pages/predict.js";
import { RooflinePage } from "./pages/roofline.js";
import { RunPage } from "./pages/run.js";
import { RunsPage } from "./pages/runs.js";
import { WorkloadPage } from "./pages/workload.js";

/** @import { FunctionComponent } from "preact" */
/** @import { PageProps, Query } from "./lib/types.js" */

/**
 * A path that ends in a slash is followed by an id. A page with a `tab` has none of its own.
 * @type {{path: string, title: string, Page: FunctionComponent<PageProps>, tab?: string}[]}
 */
const PAGES = [
  { path: "/", title: "Overview", Page: OverviewPage },
  { path: "/compare", title: "Compare", Page: ComparePage },
  { path: "/workload", title: "Workload", Page: WorkloadPage },
  { path: "/history", title: "History", Page: HistoryPage },
  { path: "/collectives", title: "Collectives", Page: CollectivesPage },
  { path: "/roofline", title: "Roofline", Page: RooflinePage },
  { path: "/predict", title: "Predict", Page: PredictPage },
  { path: "/fleet", title: "Fleet", Page: FleetPage },
  { path: "/alerts", title: "Alerts", Page: AlertsPage },
  { path: "/alerts/", title: "Alert", Page: AlertPage, tab: "/alerts" },
  { path: "/jobs", title: "Jobs", Page: JobsPage },
  { path: "/jobs/", title: "Job", Page: JobPage, tab: "/jobs" },
  { path: "/devices", title: "Devices", Page: DevicesPage },
  { path: "/devices/", title: "Device", Page: DevicePage, tab: "/devices" },
  { path: "/runs", title: "Runs", Page: RunsPage },
  { path: "/runs/", title: "Run", Page: RunPage, tab: "/runs" },
  { path: "/import", title: "Import", Page: ImportPage, tab: "/runs" },
];

/** @param {string} path */
function findPage(path) {
  const stem = path.slice(0, path.indexOf("/", 1) + 1) || path;
  const page = PAGES.find((known) => known.path === stem) ?? PAGES[0];
  return { ...page, id: path.slice(stem.length) };
}

/** @param {{tab: string, query: Query, projects?: string[]}} props */
function Masthead({ tab, query, projects }) {
  const user = person.use();
  const otherTheme = theme.use() === "dark" ? "light" : "dark";
  const isSignedIn = token.use() !== null;
  return html`
    <header class="masthead">
      <${Link} path="/" class="brand"><img src=${new URL("icon.svg", import.meta.url).href} alt="" />gemmwatch<//>
      <${ProjectChoice} names=${projects} tab=${tab} />
      <nav aria-label="Pages">
        ${PAGES.filter((page) => !page.tab).map(
          ({ path, title }) => html`
            <${Link} path=${path} query=${path === "/" ? {} : { suite: query.suite }}
              aria-current=${path === tab ? "page" : undefined}>${title}<//>`,
        )}
      </nav>
      <div class="tools">
        ${user && html`<span class="quiet user">${user}</span>`}
        ${isSignedIn && html`<button class="bare" onClick=${signOut}>Sign out</button>`}
        <button class="bare" onClick=${toggleTheme} aria-label="Use the ${otherTheme} theme"
          title="Use the ${otherTheme} theme">
          <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6" /><path d="M8 2a6 6 0 0 1 0 12z" />
          </svg>
        </button>
      </div>
    </header>
  `;
}

/** @param {PageProps & {Page: FunctionComponent<PageProps>}} props */
function Guarded({ Page, query, id }) {
  const [fault, forget] = useErrorBoundary((error) => console.error(error));
  useEffect(forget, [query]);
  return fault
    ? html`<${Empty} title="This page could not be drawn">That is a fault in gemmwatch: ${String(fault)}<//>`
    : html`<${Page} query=${query} id=${id} />`;
}

function App() {
  const { path, query } = useLocation();
  const { title, Page, tab, id } = findPage(path);
  const locked = lock.use();
  const projects = useProjects();
  useEffect(() => {
    document.title = [query.suite, `${title} ${id}`.trim(), project, "gemmwatch"]
      .filter(Boolean)
      .join(" · ");
  }, [title, id, query.suite]);

  return html`
    <button class="skip" onClick=${() => document.querySelector("main")?.focus()}>Skip to the content</button>
    <${Masthead} tab=${tab ?? path} query=${query} projects=${projects} />
    <main tabindex="-1">
      ${
        locked || isOutOfReach(projects)
          ? html`<${SignInPage} wasRefused=${locked?.wasRefused} reachable=${isOutOfReach(projects) ? projects : []} />`
          : html`<${Guarded} key=${path} Page=${Page} query=${query} id=${id} />`
      }
    </main>
    <${TokenPrompt} />
  `;
}

catchDroppedFiles();
render(html`<${App} />`, document.body);
