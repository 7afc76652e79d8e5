import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const key = "attest-theme";

// A browser may refuse storage, above all to a page from file://.
function storage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

export function ThemeSelect(): VNode {
  const [theme, setTheme] = useState(storage()?.getItem(key) ?? "light dark");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
    storage()?.setItem(key, theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="light dark">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
