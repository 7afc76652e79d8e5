import type { VNode } from "preact";
import { useState } from "preact/hooks";

// A page served over plain http has no clipboard, and can copy only a selection.
function copyBySelection(text: string): boolean {
  const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  return isCopied;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): VNode {
  const [said, setSaid] = useState<{ of: string; words: string }>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setSaid({ of: text, words: "Copied" });
    } catch {
      setSaid({ of: text, words: copyBySelection(text) ? "Copied" : "Not copied" });
    }
  };
  return (
    <button type="button" aria-live="polite" onClick={() => void copy()}>
      {said?.of === text ? said.words : label}
    </button>
  );
}

export function Command({ text }: { text: string }): VNode {
  return (
    <div class="command">
      <code>{text}</code>
      <CopyButton text={text} />
    </div>
  );
}
