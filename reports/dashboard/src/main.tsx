import { type VNode, render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { stateNames } from "./cells.ts";
import { addressOf, site } from "./data.ts";
import { counted, duration, hour, time } from "./format.ts";
import { StateLabel } from "./parts/labels.tsx";
import { ThemeSelect } from "./parts/theme.tsx";
import { type Route, link, useRoute } from "./route.ts";
import { Case } from "./views/case.tsx";
import { Cases } from "./views/cases.tsx";
import { Changes } from "./views/changes.tsx";
import { HeatMap } from "./views/heatmap.tsx";
import { Lanes } from "./views/lanes.tsx";
import { Rules } from "./views/rules.tsx";
import { Stability } from "./views/stability.tsx";

interface View {
  key: string;
  tab?: string;
  heading: string;
  Body: (props: { route: Route }) => VNode;
}

const views: View[] = [
  { key: "changes", tab: "Changes", heading: "What changed", Body: Changes },
  { key: "lanes", tab: "Lanes", heading: "Backend by arch", Body: Lanes },
  { key: "heatmap", tab: "Heat map", heading: "Heat map", Body: HeatMap },
  { key: "cases", tab: "Cases", heading: "Cases", Body: Cases },
  { key: "case", heading: "One case", Body: Case },
  { key: "rules", tab: "Rules", heading: "Rules", Body: Rules },
  { key: "stability", tab: "Flakes and drift", heading: "Flakes and drift", Body: Stability },
];
const unknownView: View = { key: "", heading: "No such view", Body: () => <a href={link("changes")}>What changed</a> };

const newest = site.lanes
  .flatMap((lane) => lane.nights.at(-1)?.started ?? [])
  .toSorted()
  .at(-1);

// If the whole nightly stops, nothing rebuilds the site, so only the reader's clock can tell.
function AgeWarning(): VNode | null {
  const age = Date.now() - Date.parse(newest ?? "");
  if (!(age > (24 + site.staleHours) * hour)) return null;
  return <p class="warning">◷ Stale: the newest run here is {duration(age)} old.</p>;
}

function Guarded({ view, route }: { view: View; route: Route }): VNode {
  const [error] = useErrorBoundary() as [Error | undefined, unknown];
  return error === undefined ? (
    <view.Body route={route} />
  ) : (
    <p class="warning" role="alert">
      {error.message}
    </p>
  );
}

function App(): VNode {
  const route = useRoute();
  const view = views.find(({ key }) => key === route.view) ?? unknownView;
  const heading = useRef<HTMLHeadingElement>(null);
  const hasShown = useRef(false);
  const page = view.key === "case" ? route.link({}) : view.key;
  useEffect(() => {
    document.title = `${route.get("id") || view.heading} · ${site.title}`;
    if (hasShown.current) {
      heading.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    hasShown.current = true;
  }, [page]);
  const troubled = site.lanes.filter((lane) => lane.status !== "ok").length;
  return (
    <>
      <header>
        <strong>{site.title}</strong>
        <nav aria-label="Views">
          {views
            .filter(({ tab }) => tab !== undefined)
            .map(({ key, tab }) => (
              <a key={key} href={link(key, { lane: route.get("lane") })} aria-current={key === view.key && "page"}>
                {tab}
              </a>
            ))}
        </nav>
        <a href={link("lanes")} class={`status ${troubled > 0 || newest === undefined ? "failing" : "ok"}`}>
          {site.lanes.length - troubled} of {counted(site.lanes.length, "lane")} ok
        </a>
        <ThemeSelect />
      </header>
      <main>
        <AgeWarning />
        <h1 ref={heading} tabIndex={-1}>
          {view.heading}
        </h1>
        <Guarded key={view.key} view={view} route={route} />
      </main>
      <footer>
        <p>
          {stateNames.map((state) => (
            <StateLabel key={state} state={state} />
          ))}
        </p>
        <p>
          {newest !== undefined && `Newest run: ${time(newest)}. `}Built {time(site.built)} by attest.{" "}
          <a href={addressOf("licenses.txt")}>Licences</a>
        </p>
      </footer>
    </>
  );
}

document.body.replaceChildren();
render(<App />, document.body);
