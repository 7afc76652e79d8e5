// The view, its filters and its selection, as the address holds them: #/view?name=value
import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | undefined>;

export interface Route {
  view: string;
  /** Empty if the address lacks it. */
  get: (name: string) => string;
  /** The address of this view with some values changed. */
  link: (changes: Query) => string;
  /** Goes there; `quietly` leaves no entry for the back button. */
  set: (changes: Query, quietly?: boolean) => void;
}

export function link(view: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#/${view}${given.length > 0 ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, name, search] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const view = name || "changes";
  const query = new URLSearchParams(search);
  const changed = (changes: Query): string => link(view, { ...Object.fromEntries(query), ...changes });
  return {
    view,
    get: (key) => query.get(key) ?? "",
    link: changed,
    set: (changes, quietly = false) => {
      location[quietly ? "replace" : "assign"](changed(changes));
      setHash(location.hash);
    },
  };
}
