import type { ComponentChildren, VNode } from "preact";
import { whole } from "../format.ts";
import type { Route } from "../route.ts";

export function Table({ head, children }: { head: string[]; children: ComponentChildren }): VNode {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {head.map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface Paged<Item> {
  route: Route;
  /** Of the page's number in the address. */
  name?: string;
  size?: number;
  /** In place of an empty table. */
  empty?: string;
  head: string[];
  items: Item[];
  row: (item: Item) => VNode;
}

export function PagedTable<Item>({
  route,
  name = "page",
  size = 100,
  empty = "None.",
  head,
  items,
  row,
}: Paged<Item>): VNode {
  const pages = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(pages, Number.parseInt(route.get(name)) || 1));
  const first = (page - 1) * size;
  if (items.length === 0) return <p class="muted">{empty}</p>;
  return (
    <>
      <Table head={head}>{items.slice(first, first + size).map(row)}</Table>
      {pages > 1 && (
        <p class="pages">
          {whole(first + 1)} to {whole(Math.min(first + size, items.length))} of {whole(items.length)}
          {page > 1 && (
            <a key="previous" href={route.link({ [name]: String(page - 1) })}>
              Previous
            </a>
          )}
          {page < pages && (
            <a key="next" href={route.link({ [name]: String(page + 1) })}>
              Next
            </a>
          )}
        </p>
      )}
    </>
  );
}
