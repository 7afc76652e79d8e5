import { type VNode, render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { stateNames } from "./cells.ts";
import { addressOf, site } from "./data.ts";
import { counted, duration, time } from "./format.ts";
import { newest, useOverdueAge } from "./overdue.ts";
import { StateLabel } from "./parts/labels.tsx";
import { ThemeSelect } from "./parts/theme.tsx";
import { returnToPlace } from "./place.ts";
import { type Route, link, useRoute } from "./route.ts";
import { Case } from "./views/case.tsx";
import { Cases } from "./views/cases.tsx";
import { Changes } from "./views/changes.tsx";
import { Features } from "./views/features.tsx";
import { HeatMap } from "./views/heatmap.tsx";
import { OneLane } from "./views/lane.tsx";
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
  { key: "lane", heading: "One lane", Body: OneLane },
  { key: "features", tab: "Features", heading: "Features by lane", Body: Features },
  { key: "heatmap", tab: "Heat map", heading: "Heat map", Body: HeatMap },
  { key: "cases", tab: "Cases", heading: "Cases", Body: Cases },
  { key: "case", heading: "One case", Body: Case },
  { key: "rules", tab: "Rules", heading: "Rules", Body: Rules },
  { key: "stability", tab: "Flakes and drift", heading: "Flakes and drift", Body: Stability },
];
const unknownView: View = { key: "", heading: "No such view", Body: () => <a href={link("changes")}>What changed</a> };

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
  const page = view.tab === undefined ? route.link({}) : view.key;
  const shownPage = useRef(page);
  useEffect(() => {
    document.title = `${route.get("id") || view.heading} · ${site.title}`;
    if (!returnToPlace() && shownPage.current !== page) {
      heading.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    shownPage.current = page;
  }, [route.link({})]);
  const overdueAge = useOverdueAge();
  const troubled = site.lanes.filter((lane) => lane.status !== "ok").length;
  const isWell = troubled === 0 && newest !== undefined && overdueAge === undefined;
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
        <a href={link("lanes")} class={`status ${isWell ? "ok" : "failing"}`}>
          {site.lanes.length - troubled} of {counted(site.lanes.length, "lane")} ok
          {overdueAge !== undefined && `, ${duration(overdueAge)} ago`}
        </a>
        <ThemeSelect />
      </header>
      <main>
        {overdueAge !== undefined && (
          <p class="warning">
            ◷ A run is missing: the newest here is {duration(overdueAge)} old. Check that the nightly ran, and rebuilt
            this site.
          </p>
        )}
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
