/** The frame around every page. A new page is a row here and a row in server/api/routes.c. */
import { render } from "preact";
import { useEffect } from "preact/hooks";
import { Link } from "./components/link.js";
import { html } from "./lib/html.js";
import { useLocation } from "./lib/location.js";
import { ComparePage } from "./pages/compare.js";
import { RunsPage } from "./pages/runs.js";

const PAGES = [
  { path: "/", title: "Runs", Page: RunsPage },
  { path: "/compare", title: "Compare", Page: ComparePage },
];

function App() {
  const { path, query } = useLocation();
  const { title, Page } = PAGES.find((page) => page.path === path) ?? PAGES[0];
  useEffect(() => {
    document.title = [query.suite, title, "gemmwatch"].filter(Boolean).join(" · ");
  }, [title, query.suite]);

  return html`
    <header class="masthead">
      <span class="brand"><img src="/static/icon.svg" alt="" />gemmwatch</span>
      <nav>
        ${PAGES.map(
          (page) => html`
            <${Link} path=${page.path} query=${{ suite: query.suite }}
              aria-current=${page.path === path ? "page" : undefined}>${page.title}<//>`,
        )}
      </nav>
    </header>
    <main><${Page} query=${query} /></main>
  `;
}

render(html`<${App} />`, document.body);
