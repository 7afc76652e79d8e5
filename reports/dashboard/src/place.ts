// Keeps the reader's place in each entry of the browser's history, so that Back returns to it.

interface Place {
  scroll: number;
  /** Indices among the view's folds and links. */
  open: number[];
  focus: number;
}

const folds = (): HTMLDetailsElement[] => [...document.querySelectorAll<HTMLDetailsElement>("main details")];
const links = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("main a")];

let hasMovedWithin = false;

function keepPlace(event: Event): void {
  const link = event.target instanceof Element ? event.target.closest("a[href^='#']") : null;
  if (!(link instanceof HTMLElement)) return;
  const open = folds().flatMap((fold, index) => (fold.open ? [index] : []));
  history.replaceState({ scroll: scrollY, open, focus: links().indexOf(link) } satisfies Place, "");
  if (!location.hash.startsWith("#/case?")) hasMovedWithin = true;
}

history.scrollRestoration = "manual";
addEventListener("click", keepPlace, true);

/** Whether Back from a case's page would stay on this site. */
export function canGoBack(): boolean {
  return hasMovedWithin;
}

/** False if this entry has no place yet. */
export function returnToPlace(): boolean {
  const place = history.state as Place | null;
  if (place === null) return false;
  const restore = (): void => {
    if (document.querySelector(".loading") !== null) return void requestAnimationFrame(restore);
    for (const [index, fold] of folds().entries()) fold.open = place.open.includes(index);
    links()[place.focus]?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  };
  restore();
  return true;
}
