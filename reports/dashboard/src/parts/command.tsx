import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";

export function Command({ text }: { text: string }): VNode {
  const code = useRef<HTMLElement>(null);
  const [said, setSaid] = useState<{ of: string; words: string }>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setSaid({ of: text, words: "Copied" });
    } catch {
      // A page served over plain http has no clipboard.
      if (code.current !== null) getSelection()?.selectAllChildren(code.current);
      setSaid({ of: text, words: document.execCommand("copy") ? "Copied" : "Selected" });
    }
  };
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" aria-live="polite" onClick={() => void copy()}>
        {said?.of === text ? said.words : "Copy"}
      </button>
    </div>
  );
}
